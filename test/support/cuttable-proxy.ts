import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A TCP relay to a world on this machine, which a test can break in the ways that a network does. */
export async function startCuttableProxy(worldUrl) {
  const world = new URL(worldUrl);
  const legs = new Set();
  const dropping = { toWorld: false, toAgent: false };
  let isDown = false;

  const server = createServer({ noDelay: true }, (agent) => {
    if (isDown) return void agent.destroy();
    const upstream = connect({ host: world.hostname, port: Number(world.port), noDelay: true });
    for (const [from, to, direction] of [
      [agent, upstream, 'toWorld'],
      [upstream, agent, 'toAgent'],
    ]) {
      legs.add(from);
      from.on('data', (bytes) => dropping[direction] || to.write(bytes));
      from.on('error', () => to.destroy());
      from.on('close', () => {
        legs.delete(from);
        to.end();
      });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  /** Breaks every connection. New ones are relayed in full, unless the proxy is down. */
  const cut = () => {
    for (const leg of legs) leg.destroy();
    dropping.toWorld = dropping.toAgent = false;
  };
  return {
    url: `${world.protocol}//127.0.0.1:${server.address().port}${world.pathname}`,
    cut,
    /** Loses everything that travels `'toWorld'` or `'toAgent'`, until the next cut. */
    drop(direction) {
      dropping[direction] = true;
    },
    /** Cuts, and hangs up on every new connection until `up`. */
    down() {
      isDown = true;
      cut();
    },
    up() {
      isDown = false;
    },
    async stop() {
      cut();
      await once(server.close(), 'close');
    },
  };
}
