const { getQuickJS } = require("quickjs-emscripten");
const { source, size, hostNext, hostEcho } = require("./peer.cjs");

getQuickJS().then((quickjs) => {
  const vm = quickjs.newContext();
  const globals = {
    size: vm.newNumber(size),
    hostNext: vm.newFunction("hostNext", (value) => vm.newNumber(hostNext(vm.getNumber(value)))),
    hostEcho: vm.newFunction("hostEcho", (text) => vm.newString(hostEcho(vm.getString(text)))),
  };
  for (const [name, value] of Object.entries(globals)) vm.setProp(vm.global, name, value);
  process.stdout.write(vm.getString(vm.unwrapResult(vm.evalCode(source))));
});
