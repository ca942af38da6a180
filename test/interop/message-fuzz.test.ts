// The codecs of ROS 2's and Foxglove's messages, on what other people's writers wrote, damaged.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MESSAGE_CODECS } from '#shared/codecs/message-codecs.ts';
import { decoderOf, hasKind } from '#shared/codecs/registry.ts';
import { holds, PATIENT } from '../fuzz/holds.ts';
import { mutatedBytes } from '../fuzz/mutations.ts';
import { readWhole } from '../support/files.ts';
import { writeBag, writeFoxgloveFiles } from '../support/foreign-files.ts';

const KINDS = [...new Set(MESSAGE_CODECS.map(({ kind }) => kind))];
/** Much more than any of these messages decodes to. */
const MOST_ELEMENTS = 1e6;

const elementsOf = (value) =>
  ArrayBuffer.isView(value)
    ? value.byteLength
    : typeof value === 'object' && value !== null
      ? Object.values(value).reduce((sum, each) => sum + elementsOf(each), 1)
      : 1;

test.for([
  ['CDR', writeBag],
  ['Protobuf or JSON', () => writeFoxgloveFiles(['plain'])[0]],
])(
  'a damaged message in %s is decoded within its size, or refused without a slip',
  PATIENT,
  async ([, write]) => {
    const { source, query } = await readWhole(write());
    const cases = source.store.channels.flatMap(({ channel: id }) => {
      const [channel, view] = [source.fold.channelAt(id), query('frame', { channel: id })];
      return KINDS.filter((kind) => view && hasKind(channel, kind)).map((kind) =>
        fc.tuple(fc.constant(id), fc.constant(kind), mutatedBytes(fc.constant(view.frame.payload))),
      );
    });
    expect(cases.length).toBeGreaterThan(20);
    const property = fc.property(fc.oneof(...cases), ([id, kind, payload]) => {
      let decoded;
      try {
        decoded = decoderOf(source.fold.channelAt(id), kind)(payload);
      } catch (error) {
        if (error instanceof TypeError && error.code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
      }
      expect(elementsOf(decoded)).toBeLessThan(MOST_ELEMENTS);
    });
    await holds(property, 1500);
  },
);
