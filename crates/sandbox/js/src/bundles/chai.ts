// Apart from `script`, because Chai needs the `EventTarget` global as soon as its module is evaluated.
import { assert, expect } from "chai";

export default () => ({ assert, expect });
