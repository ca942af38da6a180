import type { SessionChoices } from '#shared/awp/choices.ts';
import type { AdminOperation, ChannelGrant } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { SessionReady, Subscription } from '#shared/awp/schemas/session.ts';

/** What a session asked for, beside what it holds. */
export class Grants {
  granted: SessionReady['granted'];
  readonly #manifest: WorldManifest;
  readonly #choices: SessionChoices;
  readonly #wanted = new Map<string, Subscription>();

  constructor(manifest: WorldManifest, choices: SessionChoices, granted: SessionReady['granted']) {
    this.granted = granted;
    this.#manifest = manifest;
    this.#choices = choices;
    this.want(choices.subscribe);
  }

  want(subscriptions: Subscription[]): void {
    for (const subscription of subscriptions) this.#wanted.set(subscription.channel, subscription);
  }

  stopWanting(channels: string[]): void {
    for (const channel of channels) this.#wanted.delete(channel);
  }

  allows(operation: AdminOperation): boolean {
    return this.granted.admin?.includes(operation) ?? false;
  }

  /** The grant list also has command channels (AWP-CMD-002), on which nothing is received. */
  get observed(): ChannelGrant[] {
    const commands = new Set(this.#manifest.command_channels?.map(({ id }) => id));
    return this.granted.channels.filter(({ channel }) => !commands.has(channel));
  }

  /** An open can succeed with less than was asked (AWP-NEG-001); this says what is missing. */
  get shortfalls(): string[] {
    const { embodiments, admin = [] } = this.#choices;
    const offeredTypes = this.#manifest.embodiments
      .filter(({ id }) => embodiments.includes(id))
      .flatMap(({ action_types }) => action_types);
    const grantedTypes = new Set(this.granted.action_types);
    return [
      ...this.#channelShortfalls(),
      ...[...new Set(offeredTypes)]
        .filter((type) => !grantedTypes.has(type))
        .map((type) => `The action type ${type} was not granted.`),
      ...admin
        .filter((operation) => !this.allows(operation))
        .map((operation) => `The ${operation} grant was not given; another session may hold it.`),
    ];
  }

  #channelShortfalls(): string[] {
    const { observation_channels, command_channels = [] } = this.#manifest;
    const declaredHz = new Map(
      [...observation_channels, ...command_channels].map(({ id, rate_hz }) => [id, rate_hz]),
    );
    const grants = new Map(this.granted.channels.map((grant) => [grant.channel, grant]));
    return [...this.#wanted.values()].flatMap(({ channel, rate_hz }) => {
      const grant = grants.get(channel);
      if (!grant) return `The channel ${channel} was not granted.`;
      const askedHz = rate_hz ?? declaredHz.get(channel) ?? 0;
      if (grant.rate_hz === null || grant.rate_hz >= askedHz) return [];
      return `The channel ${channel} was granted at ${grant.rate_hz} Hz, not ${askedHz} Hz.`;
    });
  }
}
