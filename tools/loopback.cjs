// Preloaded into third-party Node servers, which would otherwise listen on every interface.
const { Server } = require("node:net");

const listen = Server.prototype.listen;

Server.prototype.listen = function (port, ...rest) {
  const callbacks = rest.filter((argument) => typeof argument === "function");
  const isPort = typeof port === "number" || /^\d+$/.test(String(port));
  return isPort ? listen.call(this, Number(port), "127.0.0.1", ...callbacks) : listen.call(this, port, ...rest);
};
