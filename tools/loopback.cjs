// Preloaded into third-party Node servers, which would otherwise listen on every interface.
const { Server } = require("node:net");

// The step below `listen`. Passing a host to `listen` itself would make the bind asynchronous, and some
// callers read `address()` at once.
const bind = Server.prototype._listen2;

Server.prototype._listen2 = function (address, port, addressType, ...rest) {
  const isEveryInterface = [null, "::", "0.0.0.0"].includes(address) && port >= 0;
  return isEveryInterface
    ? bind.call(this, "127.0.0.1", port, 4, ...rest)
    : bind.call(this, address, port, addressType, ...rest);
};
