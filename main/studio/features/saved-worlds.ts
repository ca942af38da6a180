import type { ConnectRequest, EngineState } from '#shared/api/engine.ts';
import type { SessionChoices } from '#shared/awp/choices.ts';
import { messageOf, ProblemError } from '#shared/base/problem.ts';
import type { Keychain } from '../core/platform.ts';
import type { SettingsStore } from '../core/settings-store.ts';

const MAX_SAVED_WORLDS = 50;

/** The worlds that have been opened before. A token is kept sealed by the keychain, or not at all. */
export class SavedWorlds {
  readonly #settings: SettingsStore;
  readonly #keychain: Keychain;
  #canKeepTokens = false;

  constructor(settings: SettingsStore, keychain: Keychain) {
    this.#settings = settings;
    this.#keychain = keychain;
  }

  get state(): Pick<EngineState, 'savedWorlds' | 'canKeepTokens'> {
    const savedWorlds = this.#settings.current.savedWorlds.map(({ sealedToken, ...world }) => ({
      ...world,
      hasToken: sealedToken !== undefined,
    }));
    return { savedWorlds, canKeepTokens: this.#canKeepTokens };
  }

  async checkKeychain(): Promise<void> {
    this.#canKeepTokens = await this.#keychain.isAvailable();
  }

  /** Adds the kept token to a request that has none. It goes only to the exact address that it was kept for. */
  async complete(request: ConnectRequest): Promise<ConnectRequest> {
    const sealed = this.#find(request.address.url)?.sealedToken;
    if (request.token !== undefined || sealed === undefined || !(await this.#keychain.isAvailable()))
      return request;
    try {
      return { ...request, token: await this.#keychain.unseal(sealed) };
    } catch (error) {
      const title = 'The kept token could not be unlocked';
      throw new ProblemError({
        kind: 'unauthorized',
        title,
        detail: messageOf(error),
        advice: 'Enter it again.',
      });
    }
  }

  async remember(
    { address, token, keepToken }: ConnectRequest,
    name: string,
    { mode, embodiments, subscribe }: SessionChoices,
  ): Promise<void> {
    let sealedToken = keepToken === false ? undefined : this.#find(address.url)?.sealedToken;
    if (keepToken && token && (await this.#keychain.isAvailable()))
      sealedToken = await this.#keychain.seal(token);
    const world = {
      ...address,
      name,
      sealedToken,
      choices: { mode, embodiments, subscribe },
      openedAt: new Date().toISOString(),
    };
    this.#settings.update(({ savedWorlds }) => ({
      savedWorlds: [world, ...savedWorlds.filter(({ url }) => url !== address.url)].slice(
        0,
        MAX_SAVED_WORLDS,
      ),
    }));
  }

  forget(url: string): void {
    this.#settings.update(({ savedWorlds }) => ({
      savedWorlds: savedWorlds.filter((world) => world.url !== url),
    }));
  }

  #find(url: string) {
    return this.#settings.current.savedWorlds.find((world) => world.url === url);
  }
}
