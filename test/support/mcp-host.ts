import { Client as NewClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { CLI_ARGS } from './environment.ts';
import { scratchFolder } from './processes.ts';

const INFO = { name: 'test-host', version: '1' };

/** The bridge as a host's settings would list it. */
export const bridgeEntry = (args, env = {}) => ({
  command: process.execPath,
  args: [...CLI_ARGS, 'mcp', ...args],
  env: { AWP_STUDIO_HOME: scratchFolder(), ...env },
});

/** An official client on a server entry: `old` is the 1.x SDK, and `new` is 2.x, which probes for the modern era. */
export async function connectHost(kind, entry) {
  const isOld = kind === 'old';
  const transport = new (isOld ? OldTransport : NewTransport)({ ...entry, stderr: 'pipe' });
  const client = isOld ? new OldClient(INFO) : new NewClient(INFO, { versionNegotiation: { mode: 'auto' } });
  const output = { stderr: '', errors: [], results: [] };
  transport.stderr.on('data', (text) => (output.stderr += text));
  await client.connect(transport);
  client.onerror = (error) => output.errors.push(error.message);
  // Once it has the list, a client checks each result against the tool's output schema.
  const { tools } = await client.listTools();

  const raw = async (name, args = {}, options = {}) => {
    const params = { name, arguments: args };
    const result = await (isOld
      ? client.callTool(params, undefined, options)
      : client.callTool(params, options));
    output.results.push(result);
    return result;
  };
  async function call(...args) {
    const { isError, content, structuredContent } = await raw(...args);
    if (isError) throw new Error(content[0].text);
    const pictures = content.slice(1).map(({ data }) => Buffer.from(data, 'base64'));
    return Object.defineProperty(structuredContent, 'pictures', { value: pictures });
  }
  return {
    client,
    tools,
    output,
    pid: transport.pid,
    home: entry.env?.AWP_STUDIO_HOME,
    raw,
    call,
    /** The problem that a call fails with. */
    async refusal(...args) {
      const { isError, content } = await raw(...args);
      if (!isError) throw new Error(`It succeeded: ${content[0].text}`);
      return JSON.parse(content[0].text).error;
    },
    /** A call that is under way, with the progress that it has reported. */
    begin(name, args) {
      const [progress, cancelling] = [[], new AbortController()];
      const onprogress = ({ message }) => progress.push(message);
      const result = call(name, args, { onprogress, signal: cancelling.signal });
      result.catch(() => undefined);
      return { progress, result, cancel: () => cancelling.abort() };
    },
  };
}
