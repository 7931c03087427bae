// Sends the JSON message on standard input to a port, and prints the reply. The package does all
// the packing, framing and unpacking.
const fs = require("node:fs");
const net = require("node:net");
const Iso8583 = require("iso_8583");

const frame = new Iso8583(JSON.parse(fs.readFileSync(0, "utf8"))).getBufferMessage();
if (frame.error) throw new Error(frame.error);

let received = Buffer.alloc(0);
const socket = net.connect(Number(process.argv[2]), "127.0.0.1", () => socket.write(frame));
socket.setTimeout(60000, () => socket.destroy(new Error("no reply")));
socket.on("data", (bytes) => {
  received = Buffer.concat([received, bytes]);
  if (received.length < 2 || received.length < 2 + received.readUInt16BE(0)) return;
  console.log(JSON.stringify(new Iso8583().getIsoJSON(received, { lenHeader: true })));
  socket.end();
});
