import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AwsClient } from 'aws4fetch';
import { findProgram, freePort, type Server, ServerHome } from './server.ts';

export const WEED = findProgram('weed');
export const WEED_REMEDY = 'micromamba create -p DIR -c conda-forge seaweedfs, and put DIR/bin on the PATH';

const PARTS = ['s3', 'master', 'volume', 'filer'];

export interface S3Server extends Server {
  /** Leads to this server alone, whatever AWS settings the machine has. */
  readonly env: Readonly<Record<string, string>>;
}

/** SeaweedFS with one empty bucket, which `url` names. */
export async function startS3(secretAccessKey: string): Promise<S3Server> {
  const [home, accessKeyId] = [new ServerHome(), 'QUERNTESTKEY'];
  const at = (name: string): string => join(home.folder, name);
  const credentials = [{ accessKey: accessKeyId, secretKey: secretAccessKey }];
  writeFileSync(at('s3.json'), JSON.stringify({ identities: [{ name: 'quern', credentials, actions: ['Admin'] }] }));
  const ports = new Set<number>();
  const flags = PARTS.flatMap((part) => [`-${part}.port`, `-${part}.port.grpc`]);
  while (ports.size < flags.length) ports.add(await freePort());
  const endpoint = `http://127.0.0.1:${[...ports][0]}`;
  const args = [
    ...['server', '-s3', `-dir=${home.folder}`, `-s3.config=${at('s3.json')}`, '-ip=127.0.0.1', '-s3.port.iceberg=0'],
    ...[`-filer.localSocket=${at('filer.sock')}`, `-s3.localSocket=${at('s3.sock')}`],
    ...['-master.telemetry=false', '-master.peers=none', '-master.volumeSizeLimitMB=256', '-volume.max=64'],
    ...[...ports].map((port, i) => `${flags[i]}=${port}`),
  ];
  const client = new AwsClient({ accessKeyId, secretAccessKey, service: 's3', retries: 0 });
  await home.start(String(WEED), args, async () => {
    await client.fetch(`${endpoint}/lake`, { method: 'PUT' });
    const { ok, status } = await client.fetch(`${endpoint}/lake/_ready`, { method: 'PUT', body: 'yes' });
    if (!ok) throw new Error(`SeaweedFS answers ${status}`);
  });
  // After its first write, a new server holds back others until it has run for 15 seconds. No flag of 4.18 shortens that.
  await client.fetch(`${endpoint}/lake/_ready`, { method: 'PUT', body: 'warm' });
  const env = {
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: '',
    AWS_REGION: 'us-east-1',
    AWS_PROFILE: '',
    AWS_CONFIG_FILE: at('none'),
    AWS_SHARED_CREDENTIALS_FILE: at('none'),
  };
  async function stop(): Promise<void> {
    await home.stop('SIGKILL');
    // No flag moves these sockets into the home folder.
    for (const part of PARTS)
      for (const port of ports) rmSync(`/tmp/seaweedfs-${part}-grpc-${port}.sock`, { force: true });
  }
  return { url: 's3://lake', env, stop };
}
