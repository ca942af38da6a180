// `readline` and `JSON.parse`, of each payload too. Prints how many milliseconds they took.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';

function parse(line) {
  const payload = JSON.parse(line).body.payload_b64;
  if (payload) JSON.parse(Buffer.from(payload, 'base64').toString());
}

const startMs = performance.now();
await once(createInterface({ input: createReadStream(process.argv[2]) }).on('line', parse), 'close');
console.log(String(performance.now() - startMs));
