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

export const isImageModality = (modality: string) => modality === 'image/jpeg' || modality === 'image/raw';
