import { hash } from 'node:crypto';
import type { ForeignTopic } from '../../recording/foreign-contents.ts';
import type { FileIndex } from './file-index.ts';

/**
 * The topics of some files. Channels with one name and one schema are one topic, as those of several publishers or
 * of a bag's several files are. Another schema under a name that is taken gets a name of its own.
 */
export function topicsOf(indexes: FileIndex[], epochNs: bigint): ForeignTopic[] {
  const [topics, names] = [new Map<string, ForeignTopic>(), new Set<string>()];
  for (const [segment, { channels, schemas, chunks }] of indexes.entries()) {
    const byId = new Map<number, ForeignTopic>();
    for (const { id, topic, messageEncoding, metadata, schemaId } of channels.values()) {
      const schema = schemas.get(schemaId);
      const key = JSON.stringify([
        topic,
        messageEncoding,
        schema?.name,
        schema && hash('sha256', schema.data),
      ]);
      let found = topics.get(key);
      if (!found) {
        let name = topic;
        for (let number = 2; name === '' || names.has(name); number++) name = `${topic} (${number})`;
        names.add(name);
        topics.set(
          key,
          (found = { name, channel: { topic, messageEncoding, metadata }, schema, shares: [] }),
        );
      }
      byId.set(id, found);
    }
    for (const { at, length, isLoose, startTime, endTime, shares } of chunks) {
      const [startNs, endNs] = [Number(startTime - epochNs), Number(endTime - epochNs)];
      const chunk = { segment, at, length, isLoose, startNs, endNs };
      for (const { channelId, count, indexAt } of shares)
        byId.get(channelId)?.shares.push({ chunk, channelId, count, indexAt });
    }
  }
  return [...topics.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
