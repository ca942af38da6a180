import { messageOf } from '#shared/base/problem.ts';

const PASSING_CODES = /^(ECONN|EPIPE|ETIMEDOUT|EAI_AGAIN|E(HOST|NET)UNREACH|ERR_STREAM_PREMATURE_CLOSE)/;

/** Why a file could not be fetched, as a sentence. */
export class FetchFault extends Error {
  /** Whether another try may well succeed. */
  readonly isPassing: boolean;

  constructor(sentence: string, { isPassing = false } = {}) {
    super(sentence);
    this.isPassing = isPassing;
  }
}

export function toFault(error: unknown): FetchFault {
  if (error instanceof FetchFault) return error;
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code === 'ENOTFOUND') return new FetchFault('There is no host of that name.');
  if (code === 'ECONNREFUSED')
    return new FetchFault('The server refused the connection.', { isPassing: true });
  if (PASSING_CODES.test(code)) return new FetchFault(`The connection broke (${code}).`, { isPassing: true });
  const advice = /CERT|SIGNATURE/.test(code)
    ? ' To trust your own authority, name its file in NODE_EXTRA_CA_CERTS.'
    : '';
  return new FetchFault(`The request failed: ${messageOf(error)}.${advice}`);
}
