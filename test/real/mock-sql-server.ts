// As much of SQL Server's protocol (MS-TDS) as a query needs, on loopback.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { onTestFinished } from 'vitest';
import { CERTIFICATE } from './servers';

const [BATCH, REPLY, ATTENTION, LOGIN, PRELOGIN] = [1, 4, 6, 16, 18];
const ENCRYPTION = { on: 1, off: 0, none: 2 };

const join = (...parts) => Buffer.concat(parts.flat(3).map((part) => (Buffer.isBuffer(part) ? part : Buffer.of(part))));
const integer = (value, size) =>
  Buffer.from(
    BigInt.asUintN(size * 8, BigInt(value))
      .toString(16)
      .padStart(size * 2, '0'),
    'hex',
  ).reverse();
const wide = (text) => Buffer.from(text, 'utf16le');
const sized = (bytes, size = 1) => join(integer(bytes.length, size), bytes);
const done = (status = 0) => join(0xfd, integer(status, 2), integer(0, 10));
const failure = (text) =>
  join(
    0xaa,
    sized(join(integer(18456, 4), 1, 14, integer(text.length, 2), wide(text), 0, 0, integer(1, 4)), 2),
    done(2),
  );

const scaled = (text, places) => {
  const [whole, fraction = ''] = text.split('.');
  return BigInt(whole + fraction.padEnd(places, '0'));
};
const day = (text) => integer((Date.parse(text.slice(0, 10)) - Date.parse('0001-01-01')) / 864e5, 3);
const moment = (text) => {
  const [hours, minutes, seconds] = text.slice(11).split(':');
  return join(integer(BigInt(hours * 3600 + minutes * 60) * 10_000_000n + scaled(seconds, 7), 5), day(text));
};

/** Each type's description, how many bytes give a value's length, and how a value is written. */
const TYPES = {
  bigint: [[0x26, 8], 1, (text) => integer(text, 8)],
  bit: [[0x68, 1], 1, (text) => integer(text, 1)],
  real: [[0x6d, 4], 1, (text) => Buffer.from(Float32Array.of(Number(text)).buffer)],
  float: [[0x6d, 8], 1, (text) => Buffer.from(Float64Array.of(Number(text)).buffer)],
  'decimal(38, 20)': [
    [0x6a, 17, 38, 20],
    1,
    (text) => join(text.startsWith('-') ? 0 : 1, integer(scaled(text.replace('-', ''), 20), 16)),
  ],
  money: [[0x6e, 8], 1, (text) => join(integer(scaled(text, 4) >> 32n, 4), integer(scaled(text, 4), 4))],
  smallmoney: [[0x6e, 4], 1, (text) => integer(scaled(text, 4), 4)],
  date: [[0x28], 1, day],
  datetime2: [[0x2a, 7], 1, moment],
  // The time is in UTC, and the offset in minutes only says how it was written.
  datetimeoffset: [[0x2b, 7], 1, (text) => join(moment(text), integer(60, 2))],
  varbinary: [[0xa5, 100, 0], 2, (text) => Buffer.from(text, 'hex')],
  nvarchar: [[0xe7, 200, 0, 9, 4, 0xd0, 0, 0x34], 2, wide],
};

function resultSet({ columns, rows }) {
  const types = columns.map(([, type]) => TYPES[type]);
  const cell = (text, at) => {
    const [, size, write] = types[at];
    return text === null ? Buffer.alloc(size, size === 2 ? 0xff : 0) : sized(write(text), size);
  };
  return join(
    [0x81, integer(columns.length, 2)],
    columns.map(([name], at) => [integer(0, 4), 1, 0, types[at][0], name.length, wide(name)]),
    rows.map((row) => [0xd1, row.map(cell)]),
    done(),
  );
}

const packet = (type, body) => join(type, 1, integer(body.length + 8, 2).reverse(), 0, 0, 1, 0, body);

/** Returns what to give a stream's bytes to. */
function packetReader(onMessage) {
  let [unread, message] = [Buffer.alloc(0), Buffer.alloc(0)];
  return (bytes) => {
    unread = join(unread, bytes);
    while (unread.length >= 8 && unread.length >= unread.readUInt16BE(2)) {
      const [type, isLast] = unread;
      [message, unread] = [
        join(message, unread.subarray(8, unread.readUInt16BE(2))),
        unread.subarray(unread.readUInt16BE(2)),
      ];
      if (!(isLast & 1)) continue;
      onMessage(type, message);
      message = Buffer.alloc(0);
    }
  };
}

/** `answer` gives a query's columns and rows, or nothing to leave it running. `seen` lists the sign-ins and queries. */
export async function mockSqlServer({ encryption = 'on', refuses = false, answer = () => undefined } = {}) {
  const seen = { logins: [], queries: [] };
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    const respond = (stream) => (type, body) => {
      const send = (reply) => stream.write(packet(REPLY, reply));
      if (type === LOGIN) {
        const text = (at) =>
          body.toString('utf16le', body.readUInt16LE(at), body.readUInt16LE(at) + body.readUInt16LE(at + 2) * 2);
        seen.logins.push({ isEncrypted: stream !== socket, isReadOnly: !!(body[26] & 0x20) });
        const accepted = join(0xad, sized(join(1, [0x74, 0, 0, 4], 1, wide('M'), [16, 0, 0, 0]), 2), done());
        return send(
          refuses ? failure(`Cannot open database "${text(68)}". Login failed for user '${text(40)}'.`) : accepted,
        );
      }
      const sql = type === BATCH ? body.toString('utf16le', body.readUInt32LE(0)) : '';
      if (!/^(?!set )./i.test(sql)) return send(done(type === ATTENTION ? 0x20 : 0));
      seen.queries.push(sql);
      const result = answer(sql);
      return result && send(resultSet(result));
    };

    // The TLS handshake travels inside packets. After it, the packets travel inside TLS.
    let [tunnel, isSecure] = [undefined, false];
    const read = packetReader((type, body) => {
      if (tunnel) return tunnel.push(body);
      if (type !== PRELOGIN) return respond(socket)(type, body);
      socket.write(
        packet(REPLY, join([0, 0, 11, 0, 6], [1, 0, 17, 0, 1], 0xff, [16, 0, 0, 0, 0, 0], ENCRYPTION[encryption])),
      );
      if (encryption !== 'on' || body[body.readUInt16BE(6)] !== ENCRYPTION.on) return;
      tunnel = new Duplex({
        read() {},
        write: (bytes, _, written) => void socket.write(isSecure ? bytes : packet(PRELOGIN, bytes), () => written()),
      });
      const tls = new TLSSocket(tunnel, { isServer: true, ...CERTIFICATE }).on('error', () => {});
      tls.on('data', packetReader(respond(tls)));
    });
    socket.on('data', (bytes) => {
      isSecure ||= !!tunnel && bytes[0] !== PRELOGIN;
      return isSecure ? tunnel.push(bytes) : read(bytes);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: server.address().port, ...seen };
}
