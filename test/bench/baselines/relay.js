// A bare `ws` relay.
import { WebSocket, WebSocketServer } from 'ws';

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }, () =>
  console.log(`ws://127.0.0.1:${server.address().port}`),
);
server.on('connection', (agent) => {
  agent.pause();
  const world = new WebSocket(process.argv[2], { perMessageDeflate: false }).on('open', () => agent.resume());
  agent.on('message', (data, binary) => world.send(data, { binary }));
  world.on('message', (data, binary) => agent.send(data, { binary }));
});
