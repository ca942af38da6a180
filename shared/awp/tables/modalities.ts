/** The modality registry, with whether each payload is UTF-8 JSON. */
const PAYLOADS: Record<string, 'json' | 'binary'> = {
  'image/jpeg': 'binary',
  'image/raw': 'binary',
  'audio/pcm': 'binary',
  'pointcloud/xyz32': 'binary',
  'tensor/raw': 'binary',
  'proprio/json': 'json',
  'servo/json': 'json',
  'text/event+json': 'json',
};

export const STANDARD_MODALITIES = Object.keys(PAYLOADS);

export const isJsonModality = (modality: string) => PAYLOADS[modality] === 'json';

export const carriesImages = (channel: { modality: string } | undefined) =>
  channel?.modality.startsWith('image/') === true;

export const carriesAudio = (channel: { modality: string } | undefined) => channel?.modality === 'audio/pcm';

export const carriesEvents = (channel: { modality: string } | undefined) =>
  channel?.modality === 'text/event+json';

/** The only kind of command channel whose payload AWP defines. */
export const isServo = (channel: { modality: string }) => channel.modality === 'servo/json';

/** Why AWP lets nothing but the bytes of a modality be shown, if that is so. */
export function whyOnlyBytes(modality: string): string | undefined {
  if (modality === 'tensor/raw')
    return 'AWP does not define how a tensor’s header is encoded, so only its bytes can be shown.';
  return STANDARD_MODALITIES.includes(modality)
    ? undefined
    : `${modality} is a vendor’s modality, which the studio cannot decode.`;
}
