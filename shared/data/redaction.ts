import { pointerKeys, toPointer } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';

const TOKEN_KEYS = ['session_token', 'transfer_token', 'snapshot_token'];

const isRedacted = (value: unknown) => typeof value === 'string' && /^\[redacted:sha256:\w+\]$/.test(value);

/** A cheap test of raw text: false means that `redactMessage` would find no token in it. */
export const mayHoldToken = (text: string) => text.includes('_token') || text.includes('\\u');

/** Paths as a tree of their keys, so that a message costs the same however many a manifest lists. */
interface PathTree {
  isEnd?: boolean;
  next: Map<string, PathTree>;
}

const trees = new WeakMap<readonly string[], PathTree>();

/** A manifest's `redact_paths`, as they stand in a message. */
function treeOf(redactPaths: readonly string[]): PathTree {
  const known = trees.get(redactPaths);
  if (known) return known;
  const body: PathTree = { next: new Map() };
  for (const path of redactPaths) {
    let node = body;
    for (const key of pointerKeys(path).slice(0, LIMITS.jsonDepth)) {
      const child = node.next.get(key) ?? { next: new Map() };
      node.next.set(key, child);
      node = child;
    }
    node.isEnd = true;
  }
  const tree = { next: new Map(['params', 'result'].map((root) => [root, body])) };
  trees.set(redactPaths, tree);
  return tree;
}

/**
 * Replaces, in place, the tokens of a parsed message at any depth and the values at the manifest's
 * `redact_paths` (AWP-AUD-006). Returns the JSON pointers of what it replaced.
 */
export function redactMessage(
  message: unknown,
  redactPaths: readonly string[],
  tag: (secret: unknown, isToken: boolean) => string,
): string[] {
  const redacted: string[] = [];
  const keys: string[] = [];
  const visit = (value: unknown, node: PathTree | undefined) => {
    if (typeof value !== 'object' || value === null) return;
    const holder = value as Record<string, unknown>;
    for (const key of Object.keys(holder)) {
      const [child, childNode] = [holder[key], node?.next.get(key)];
      const isTokenKey = TOKEN_KEYS.includes(key);
      keys.push(key);
      // A schema may describe a field of such a name; only text is a token.
      if (!childNode?.isEnd && !(isTokenKey && typeof child === 'string')) {
        visit(child, childNode);
      } else if (!isRedacted(child)) {
        holder[key] = tag(child, isTokenKey);
        redacted.push(toPointer(keys));
      }
      keys.pop();
    }
  };
  visit(message, treeOf(redactPaths));
  return redacted;
}

/** Whether a value that was read back from a recording has a redaction tag in place of something real. */
export function holdsRedaction(value: unknown): boolean {
  if (typeof value === 'string') return value.includes('[redacted:sha256:');
  if (typeof value !== 'object' || value === null) return false;
  return Array.isArray(value) ? value.some(holdsRedaction) : Object.entries(value).some(holdsRedaction);
}
