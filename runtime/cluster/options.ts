/** PEM text or bytes. Every process of a pool needs a certificate for the host that it advertises. */
export interface TlsOptions {
  readonly key: string | Buffer;
  readonly cert: string | Buffer;
  /** The authority that signed the others' certificates, and Redis's. By default, those that Node trusts. */
  readonly ca?: string | Buffer | undefined;
}

/** How the other processes of a pool reach this one. */
export interface NetworkOptions {
  /** The address to listen on. By default loopback, so that only this machine can connect. */
  readonly host?: string | undefined;
  /** By default a free one. */
  readonly port?: number | undefined;
  /** The host, or `host:port`, that others connect to. By default `host`, or the machine's name if that is a wildcard. */
  readonly advertise?: string | undefined;
  readonly tls?: TlsOptions | undefined;
}

export interface PoolOptions extends NetworkOptions {
  /** Milliseconds for which a query waits for Redis, or for a worker, before it fails. By default 6,000. */
  readonly patience?: number | undefined;
  /** Milliseconds for which a task waits for a worker that is near its data, at each distance. By default 500. */
  readonly localityWait?: number | undefined;
  /** The racks of hosts that hold data but run no worker. */
  readonly racks?: Readonly<Record<string, string>> | undefined;
  /** The fewest rows that are worth a task of their own. By default 40,000. */
  readonly taskRows?: number | undefined;
}

export interface PoolSettings extends PoolOptions {
  /** Of Redis. */
  readonly url: string;
  readonly sharedPaths: readonly string[];
}
