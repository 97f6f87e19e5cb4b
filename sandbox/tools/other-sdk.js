// Makes all code in this process load Pulumi's SDK from SANDBOX_SDK_FOLDER, so that the checkout's program can be run on
// another version with no second install. It is plain JavaScript, since it is loaded before any loader.
const Module = require("node:module");

const resolve = Module._resolveFilename;
Module._resolveFilename = function (request, parent, isMain, options) {
  const isSdk = /^@pulumi\/pulumi($|\/)/.test(request);
  return resolve.call(this, request, parent, isMain, isSdk ? { paths: [process.env.SANDBOX_SDK_FOLDER] } : options);
};
