import { LOG_LEVELS, type LogEntry } from '../kinds/log.ts';
import { numberIn, textIn } from './fields.ts';

/** ROS counts its levels in tens. */
export const readRosLog = (message: unknown): LogEntry => ({
  level: LOG_LEVELS[Math.floor(numberIn(message, 'level') / 10) - 1],
  name: textIn(message, 'name'),
  text: textIn(message, 'msg'),
});

export const readFoxgloveLog = (message: unknown): LogEntry => ({
  level: LOG_LEVELS[numberIn(message, 'level') - 1],
  name: textIn(message, 'name'),
  text: textIn(message, 'message'),
});
