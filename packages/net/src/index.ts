export { clientTlsOptions } from './client-tls.ts';
export { Connection, type Endpoints, type Receiver } from './connection.ts';
export { bytesInFlight, wrapSocket } from './direct-socket.ts';
export { Acceptor, Listener, READ_BYTES, tcpEndpoints } from './listener.ts';
export { loadTls, type NodeTls } from './load-tls.ts';
export { MasterStream } from './master-stream.ts';
export { RespClient, type RespClientOptions } from './resp-client.ts';
