#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    toolvouch_mcp::transport::fuzzing::read(input);
});
