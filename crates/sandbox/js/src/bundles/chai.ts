// Apart from `script`, because Chai needs the `EventTarget` global as soon as its module is evaluated.
import { assert, config, expect } from "chai";

// Chai would cut a value in a message at 40 characters, and the redactor cannot recognise half a secret.
config.truncateThreshold = 0;

export default () => ({ assert, expect });
