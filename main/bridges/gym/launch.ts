// Starts the shim, with the first renderer that works.
import type { GymRequest } from '#shared/api/gym.ts';
import { ProblemError, type Problem } from '#shared/base/problem.ts';
import { cameraFailed, RENDERER_ADVICE, startFault, type StartFault } from './problems.ts';
import {
  AnswerReader,
  parseText,
  type Answer,
  type Description,
  type Failure,
  type Request,
} from './protocol.ts';
import { PythonProcess } from './python.ts';

export interface LaunchOptions extends GymRequest {
  /** For `gymnasium.make`. */
  kwargs?: object;
  hasCamera?: boolean;
  /** Gives up a start that is under way. */
  signal: AbortSignal;
  /** What Python prints. */
  onOutput: (text: string) => void;
}

interface Launched {
  python: PythonProcess;
  description: Description;
  warning?: Problem;
}

const DEFAULT_PYTHON = process.platform === 'win32' ? 'python' : 'python3';
const NO_TIME_LIMIT = -1;

/** MuJoCo picks its renderer as it is imported, and one that fails may take the process with it. */
function renderers(): NodeJS.ProcessEnv[] {
  const { MUJOCO_GL, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (MUJOCO_GL || process.platform !== 'linux') return [{}];
  return ['egl', 'osmesa', ...(DISPLAY || WAYLAND_DISPLAY ? ['glfw'] : [])].map((it) => ({ MUJOCO_GL: it }));
}

async function attempt(options: LaunchOptions, renderer?: NodeJS.ProcessEnv): Promise<Launched | StartFault> {
  const { id, mode, signal, python: path = DEFAULT_PYTHON } = options;
  signal.throwIfAborted();
  const python = new PythonProcess(path, renderer ?? { MUJOCO_GL: 'disable' }, options.onOutput);
  // In streaming the steps go by while a person thinks, and would end each episode within seconds.
  const kwargs = { ...(mode === 'streaming' && { max_episode_steps: NO_TIME_LIMIT }), ...options.kwargs };
  const request: Request = { do: 'start', id, kwargs, has_camera: renderer !== undefined };
  python.write(`${JSON.stringify(request)}\n`);

  const reader = new AnswerReader();
  const answered = new Promise<Answer>((resolve) => {
    python.onData = (chunk) => {
      reader.push(chunk);
      const answer = reader.next();
      if (answer) resolve(answer);
    };
  });
  const giveUp = () => python.kill();
  signal.addEventListener('abort', giveUp);
  const outcome = await Promise.race([answered, python.ended]);
  signal.removeEventListener('abort', giveUp);
  signal.throwIfAborted();
  if ('title' in outcome) return { cause: 'other', problem: outcome };
  if (outcome.kind === 'description') return { python, description: parseText(outcome) as Description };
  await python.close();
  return startFault(id, parseText(outcome) as Failure);
}

/** A world that cannot be drawn is served without its camera. */
export async function launch(options: LaunchOptions): Promise<Launched> {
  let drawing: StartFault | undefined;
  for (const renderer of options.hasCamera === false ? [] : renderers()) {
    const outcome = await attempt(options, renderer);
    if ('python' in outcome) return outcome;
    if (outcome.cause === 'setup') throw new ProblemError(outcome.problem);
    drawing ??= outcome;
    if (outcome.cause === 'package') break;
  }
  const outcome = await attempt(options);
  if (!('python' in outcome)) {
    if (outcome.traceback) options.onOutput(outcome.traceback);
    throw new ProblemError(outcome.problem);
  }
  if (!drawing) return outcome;
  const { detail, advice = '' } = drawing.problem;
  return {
    ...outcome,
    warning: cameraFailed(detail, drawing.cause === 'package' ? advice : RENDERER_ADVICE),
  };
}
