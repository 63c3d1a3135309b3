// What both runtimes start from, and the state that the other bundles share with them.
import { defineGlobal, installGlobals } from "../core/globals";
import {
  cancelTimers,
  countTimers,
  handleUncaught,
  nextTimer,
  reportError,
  runTimer,
  runTimerEarly,
  schedule,
  setOwner,
} from "../core/schedule";
import { describeThrown } from "../core/thrown";
import { awaitsParent, encode, finish, receive, reportUnsupported, request, send } from "../core/wire";
import { bundle } from "../link";

export default bundle(() => {
  installGlobals();
  return {
    defineGlobal,
    describeThrown,
    wire: { encode, send, finish, request, awaitsParent, receive, reportUnsupported },
    loop: {
      schedule,
      nextTimer,
      runTimer,
      runTimerEarly,
      setOwner,
      countTimers,
      cancelTimers,
      handleUncaught,
      reportError,
    },
  };
});
