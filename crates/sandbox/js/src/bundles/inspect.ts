import { format } from "../console/format";
import { inspect } from "../console/inspect";
import { drawTable } from "../console/table";

export default () => ({ inspect, format, drawTable });
