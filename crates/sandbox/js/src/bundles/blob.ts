import { bundle } from "../link";
import { Blob, File, bytesOfBlob } from "../web/blob";
import { FormData } from "../web/form-data";
import { decodeMultipart, encodeMultipart } from "../web/multipart";

export default bundle(() => ({ Blob, File, FormData, bytesOfBlob, encodeMultipart, decodeMultipart }));
