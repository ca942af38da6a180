// What can go wrong on the Python side, each with its cure.
import type { Problem } from '#shared/base/problem.ts';
import type { Failure } from './protocol.ts';

export interface StartFault {
  /** Going without a renderer may cure a missing `package`, and trying another one may cure any `other` fault. */
  cause: 'setup' | 'package' | 'other';
  problem: Problem;
  traceback?: string;
}

const problem = (title: string, more: Omit<Problem, 'kind' | 'title'>): Problem => ({
  kind: 'invalid-input',
  title,
  ...more,
});

const sentence = (text: string) => (/[.?!]$/.test(text) ? text : `${text}.`);
const exceptionOf = ({ types: [type], message, place }: Failure) =>
  `${type}: ${message.replace(/\.$/, '')}${place ? ` (${place})` : ''}.`;

export const missingPython = (python: string, error: NodeJS.ErrnoException): Problem =>
  problem('Python cannot be started', {
    detail:
      error.code === 'ENOENT' ? `${python} was not found.` : `${python} is not a program (${error.code}).`,
    advice:
      'Install Python, or give the path of the interpreter that has Gymnasium, such as .venv/bin/python.',
    commandAdvice: 'Install Python, or name the interpreter that has Gymnasium: --python .venv/bin/python',
  });

export const pythonEnded = (how: string, lastWords: string, hasGreeted: boolean): Problem =>
  problem(`Python ended ${how}`, {
    detail: lastWords || undefined,
    advice: hasGreeted
      ? 'The environment exited or crashed. Check that it runs in a plain Gymnasium loop, and start it again.'
      : 'Check that the interpreter is Python 3.9 or later.',
  });

export const pythonHung = (seconds: number): Problem =>
  problem('The environment stopped answering', {
    detail: `It was ended after ${seconds} s in one call.`,
    advice: 'Check that it runs in a plain Gymnasium loop, and start it again.',
  });

export const raisedWhileRunning = (failure: Failure): Problem =>
  problem('The environment raised an exception', {
    detail: exceptionOf(failure),
    advice: 'It stands still until the world is reset.',
  });

export const cameraFailed = (detail: string | undefined, advice: string): Problem =>
  problem('The renderer cannot start, so the world has no camera', { detail, advice });

export const RENDERER_ADVICE =
  'The environment needs the render mode rgb_array. On Linux, MuJoCo also needs EGL or OSMesa: sudo apt-get install libegl1 libosmesa6, and unset MUJOCO_GL.';

export function startFault(id: string, failure: Failure): StartFault {
  const { types, message, module, python, traceback } = failure;
  if (types.includes('UnregisteredEnv') || types.includes('DeprecatedEnv') || /^Malformed env/.test(message))
    return {
      cause: 'setup',
      problem: problem(`Gymnasium has no environment ${id}`, {
        detail: sentence(message),
        advice: 'For one from another package, put its module first, as in ale_py:ALE/Pong-v5.',
      }),
    };
  if (types.includes('OldGymnasium'))
    return {
      cause: 'setup',
      problem: problem(`Gymnasium ${message} is too old`, {
        advice: `Install 1.0 or later: ${python} -m pip install --upgrade gymnasium`,
      }),
    };
  if (types.includes('UnsupportedSpace'))
    return {
      cause: 'setup',
      problem: problem(`${id} has a space that the bridge cannot serve`, {
        detail: `It has ${message}.`,
        advice:
          'Wrap it so that it has only Box, Discrete, MultiDiscrete, MultiBinary, Dict and Tuple spaces.',
      }),
    };
  if (types.includes('ModuleNotFoundError') || types.includes('DependencyNotInstalled')) {
    // Gymnasium names the extra that brings what it lacks. Any other module may be in a package of another name.
    const extra = /gymnasium\[[\w-]+\]/.exec(message)?.[0];
    const wanted = extra ? `"${extra}"` : module === 'gymnasium' ? module : 'PACKAGE';
    return {
      cause: 'package',
      problem: problem('A Python package is missing', {
        detail: sentence(message),
        advice: `Choose an interpreter that has it, or install it: ${python} -m pip install ${wanted}`,
      }),
    };
  }
  return {
    cause: 'other',
    traceback,
    problem: problem(`${id} raised an exception as it started`, {
      detail: exceptionOf(failure),
      advice: 'Check its arguments, and that gymnasium.make and reset work in plain Python.',
    }),
  };
}
