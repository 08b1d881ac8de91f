// Run as root, with a user id and the ports of a cluster that the test has started. It becomes that user, knocks on
// each port without a token, and prints what it was told.
import { request } from 'node:http';
import { connect } from 'node:net';

const { uid, ports, greetings, paths } = JSON.parse(process.argv[2]);
process.setgid(uid);
process.setuid(uid);

const speak = (port, greeting) =>
  new Promise((resolve) => {
    let heard = '';
    const socket = connect(port, '127.0.0.1').on('error', () => {});
    socket.write(Buffer.from(greeting, 'base64'));
    socket.on('data', (chunk) => {
      heard += chunk.toString('latin1');
      if (/Exception|HTTP\/1.1 |root\.default/.test(heard)) socket.destroy();
    });
    socket.on('close', () => resolve(heard));
  });

const fetchStatus = (port, path) =>
  new Promise((resolve) =>
    request({ host: '127.0.0.1', port, path, agent: false }, (response) => resolve(response.resume().statusCode))
      .on('error', () => resolve('not HTTP'))
      .end(),
  );

const answers = ports.map(async (port) => ({
  port,
  rpc: await Promise.all(greetings.map((greeting) => speak(port, greeting))),
  http: await Promise.all(paths.map((path) => fetchStatus(port, path))),
}));
console.log(JSON.stringify(await Promise.all(answers)));
