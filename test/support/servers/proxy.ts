import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Smaller chunks are headers and short messages. */
const LARGE_CHUNK = 4096;

/** Passes connections on to a port of this machine, and breaks them on request. */
export class FaultyProxy {
  /** A bit is flipped in each of this many of the next large chunks that the target sends. */
  chunksToDamage = 0;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => this.forward(client));

  private constructor(private readonly targetPort: number) {}

  static async start(targetPort: number): Promise<FaultyProxy> {
    const proxy = new FaultyProxy(targetPort);
    await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  get host(): string {
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  dropConnections(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  close(): void {
    this.server.close();
    this.dropConnections();
  }

  private forward(client: Socket): void {
    const target = connect({ host: '127.0.0.1', port: this.targetPort, noDelay: true });
    for (const [socket, other] of [
      [client, target],
      [target, client],
    ]) {
      this.sockets.add(socket);
      socket.on('error', () => other.destroy());
      socket.on('close', () => {
        this.sockets.delete(socket);
        other.end();
      });
    }
    target.on('data', (chunk) => {
      if (this.chunksToDamage === 0 || chunk.length < LARGE_CHUNK) return;
      this.chunksToDamage--;
      chunk[chunk.length >> 1] ^= 1;
    });
    client.pipe(target).pipe(client);
  }
}
