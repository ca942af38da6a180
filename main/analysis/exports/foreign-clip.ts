// A range of another program's files, as one MCAP file with the same topics, schemas, stamps and bytes.
import { channelTopic } from '#shared/model/topics.ts';
import type { RawRecord } from '../../recording/entry-codec.ts';
import { CLIP_METADATA, ROBOTS_METADATA } from '../../recording/foreign-contents.ts';
import { messageFields } from '../../recording/mcap-layout.ts';
import { toMetadata } from '../../recording/recording-header.ts';
import type { Exporter } from './export-run.ts';
import { foreignContext } from './foreign-context.ts';
import { withMcapFile } from './mcap-file.ts';

export const writeForeignClip: Exporter = async (run, path) => {
  const { source, range, markers } = run;
  const { profile = '', topics = [] } = source.foreign ?? {};
  await withMcapFile(path, { profile, isCompressed: true }, async (writer) => {
    const ids = new Map<string, number>();
    for (const { name, channel, schema } of topics) {
      const schemaId = schema ? await writer.registerSchema(schema) : 0;
      ids.set(channelTopic(name), await writer.registerChannel({ ...channel, schemaId }));
    }
    const add = ({ topic, bytes }: RawRecord) =>
      bytes.length > 0
        ? writer.addMessage({ ...messageFields(bytes), channelId: ids.get(topic) ?? 0 })
        : undefined;
    for (const record of await foreignContext(run)) await add(record);
    for await (const record of run.records(source.store.tracks)) await add(record);
    const header = { ...source.store.header, ...range, markers, gaps: run.gaps };
    await writer.addMetadata({ ...toMetadata(header), name: CLIP_METADATA });
    const robots = (await run.robotEntries()).map((entry) => [entry.event, JSON.stringify(entry)] as const);
    if (robots.length > 0) await writer.addMetadata({ name: ROBOTS_METADATA, metadata: new Map(robots) });
  });
};
