import { expect, it } from 'vitest';
import { isCleartext } from './cleartext.ts';

it.each(['ws://robot:8710', 'HTTP://10.0.0.2', 'ws://127.0.0.1.example.com', 'ws://localhost@robot'])(
  'takes %s for cleartext',
  (address) => expect(isCleartext(address)).toBe(true),
);

it.each(['wss://robot', 'ws://LOCALHOST:1', 'http://[::1]', 'ws://127.1', 'ws://'])(
  'does not take %s for cleartext',
  (address) => expect(isCleartext(address)).toBe(false),
);
