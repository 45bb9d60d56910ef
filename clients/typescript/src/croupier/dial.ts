/** Reaching the server at "unix:/path", "host:port" or "tls://host:port". */

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { credentials, loadPackageDefinition } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { PlayServiceClient } from "../generated/croupier/v1/PlayService";
import type { ProtoGrpcType } from "../generated/play";

const TLS = "tls://";
const OPTIONS = {
  "grpc.enable_http_proxy": 0, // Proxy variables would otherwise capture localhost.
  "grpc.enable_retries": 0,
  "grpc.enable_channelz": 0,
  "grpc.service_config_disable_resolution": 1,
  "grpc.use_local_subchannel_pool": 1, // Dialling again must not inherit a back-off.
  "grpc.max_receive_message_length": -1,
};
const KEEPALIVE = {
  "grpc.keepalive_time_ms": 10_000,
  "grpc.keepalive_timeout_ms": 10_000,
};

// These options must agree with those of the "generate" script in package.json.
const schemas = loadSync("croupier/v1/play.proto", {
  includeDirs: [join(__dirname, "../../proto")],
  longs: Number,
  defaults: true,
  oneofs: true,
});
const { PlayService } = (loadPackageDefinition(schemas) as unknown as ProtoGrpcType).croupier.v1;

/** `ca` names a PEM file to trust in place of the system's roots. */
export function dial(address: string, ca?: string): PlayServiceClient {
  if (address.startsWith("unix:")) {
    return new PlayService(address, credentials.createInsecure(), OPTIONS);
  }
  const options = { ...OPTIONS, ...KEEPALIVE };
  if (!address.startsWith(TLS)) {
    return new PlayService(address, credentials.createInsecure(), options);
  }
  const security = credentials.createSsl(ca ? readRoots(ca) : null);
  return new PlayService(address.slice(TLS.length), security, options);
}

function readRoots(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    console.error(`CROUPIER_CA: cannot read ${path}: ${error}`);
    process.exit(1);
  }
}
