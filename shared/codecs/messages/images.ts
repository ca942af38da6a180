import { valueAt } from '../../base/json.ts';
import type { Calibration } from '../kinds/lens.ts';
import { checkRawLayout, RAW_FORMATS, type RawFormat, type RawLayout } from '../kinds/picture.ts';
import { bytesIn, frameOf, numberIn, numbersIn, textIn } from './fields.ts';

/** By the conventions of OpenCV and of ROS's depth images (REP 118). */
const OTHER_NAMES: Record<string, RawFormat> = {
  '8UC1': 'mono8',
  '8UC3': 'bgr8',
  '8UC4': 'bgra8',
  '16UC1': 'depth16',
  '32FC1': 'depth32f',
  yuv422: 'uyvy',
  yuv422_yuy2: 'yuyv',
};

function formatNamed(encoding: string): RawFormat {
  if (Object.hasOwn(RAW_FORMATS, encoding)) return encoding as RawFormat;
  const format = Object.hasOwn(OTHER_NAMES, encoding) ? OTHER_NAMES[encoding] : undefined;
  if (!format)
    throw new Error(`The studio cannot show pixels that are encoded as “${encoding.slice(0, 40)}”.`);
  return format;
}

export function readRawImage(message: unknown): RawLayout & { bytes: Uint8Array } {
  const bytes = bytesIn(message, 'data');
  const layout = {
    format: formatNamed(textIn(message, 'encoding')),
    width: numberIn(message, 'width'),
    height: numberIn(message, 'height'),
    stride: numberIn(message, 'step'),
    isLittleEndian: numberIn(message, 'is_bigendian') === 0,
  };
  checkRawLayout(layout, bytes.length);
  return { ...layout, bytes };
}

export function readCalibration(message: unknown): Calibration {
  const {
    0: fx = 0,
    2: cx = 0,
    4: fy = 0,
    5: cy = 0,
  } = numbersIn(message, valueAt(message, ['K']) ? 'K' : 'k');
  const [width, height] = [numberIn(message, 'width'), numberIn(message, 'height')];
  if (!(Math.min(fx, fy, width, height) > 0)) throw new Error('The camera has not been calibrated.');
  return { frame: frameOf(message), width, height, fx, fy, cx, cy };
}
