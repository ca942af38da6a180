// A bare `ws` client that writes each frame to a file stream.
import { createWriteStream } from 'node:fs';
import { WebSocket } from 'ws';

const [url, path] = process.argv.slice(2);
const file = createWriteStream(path);
new WebSocket(`${url}/stream`, { perMessageDeflate: false }).on('message', (frame) => file.write(frame));
