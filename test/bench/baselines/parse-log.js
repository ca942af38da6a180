// `readline` and `JSON.parse`. Prints how many milliseconds they took.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';

const startMs = performance.now();
await once(createInterface({ input: createReadStream(process.argv[2]) }).on('line', JSON.parse), 'close');
console.log(String(performance.now() - startMs));
