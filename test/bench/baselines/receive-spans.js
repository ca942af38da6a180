// A bare HTTP server that parses each request's JSON, and writes it to a file. Prints its address.
import { createWriteStream } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const file = createWriteStream(process.argv[2]);
const server = createServer(async (request, response) => {
  file.write(JSON.stringify(await json(request)));
  response.end('{}');
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
