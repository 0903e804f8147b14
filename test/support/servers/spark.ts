import { once } from 'node:events';
import { connect } from 'node:net';
import { findProgram, freePort, type Server, ServerHome } from './server.ts';

export const SPARK_SUBMIT = findProgram('spark-submit');
export const SPARK_REMEDY =
  'micromamba create -p DIR -c conda-forge pyspark=4.1.2 openjdk=17, and put DIR/bin first on the PATH';

/** Spark Connect, for holders of `token`. Its defaults are not Quern's, to show that they do not matter. */
export async function startSpark(token: string): Promise<Server> {
  const [home, port] = [new ServerHome({ allowsRoot: true, patience: 180_000 }), await freePort()];
  const settings = {
    'spark.connect.grpc.binding.address': '127.0.0.1',
    'spark.connect.grpc.binding.port': port,
    'spark.connect.authenticate.token': token,
    'spark.ui.enabled': false,
    'spark.local.dir': home.folder,
    'spark.sql.shuffle.partitions': 2,
    'spark.sql.ansi.enabled': false,
    'spark.sql.session.timeZone': 'Asia/Tokyo',
  };
  const args = [
    ...['SPARK_LOCAL_IP=127.0.0.1', 'SPARK_LOCAL_HOSTNAME=localhost', 'LC_ALL=C.UTF-8', String(SPARK_SUBMIT)],
    ...['--class', 'org.apache.spark.sql.connect.service.SparkConnectServer', '--master', 'local[2]'],
    // On so little data, the optimizing compiler costs more than it saves.
    ...['--driver-java-options', `-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=${home.folder}`],
    ...Object.entries(settings).flatMap(([name, value]) => ['--conf', `${name}=${value}`]),
  ];
  await home.start('env', args, async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect').finally(() => socket.destroy());
  });
  return { url: `sc://127.0.0.1:${port}/;token=${token}`, stop: () => home.stop('SIGKILL') };
}
