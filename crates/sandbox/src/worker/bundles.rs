//! The guest-side JavaScript, which the build script compiled to bytecode.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::ptr;

use rquickjs::{Ctx, Function, Module, Object, Result, Value, qjs};

use super::channel;

const BYTECODE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundles.rs"));

pub struct Bundles<'js> {
    host: Object<'js>,
    loaded: RefCell<BTreeMap<&'static str, Value<'js>>>,
}

impl<'js> Bundles<'js> {
    pub fn new(host: Object<'js>) -> Self {
        Self { host, loaded: RefCell::default() }
    }

    /// What the bundle's default export returned, the one time that it was called.
    pub fn load(&self, ctx: &Ctx<'js>, name: &str) -> Result<Value<'js>> {
        if let Some(exports) = self.loaded.borrow().get(name) {
            return Ok(exports.clone());
        }
        let Some(&(name, bytecode)) = BYTECODE.iter().find(|(known, _)| *known == name) else {
            channel::fault(format_args!("there is no bundle named {name}"));
        };
        #[expect(unsafe_code, reason = "the engine does not verify bytecode")]
        // SAFETY: the same version of the engine wrote it at build time, and it lives for ever.
        let module = unsafe { Module::load(ctx.clone(), bytecode) }?;
        let (module, evaluated) = module.eval()?;
        evaluated.result::<()>().transpose()?;
        let exports: Value = module.get::<_, Function>("default")?.call((self.host.clone(),))?;
        self.loaded.borrow_mut().insert(name, exports.clone());
        Ok(exports)
    }
}

/// With no loader the engine reads no files, but `import()` would still find our bundles by their
/// names.
#[expect(unsafe_code, reason = "the engine takes this hook as a C function")]
pub fn refuse_imports(ctx: &Ctx) {
    unsafe extern "C" fn refuse(
        ctx: *mut qjs::JSContext,
        _: *const c_char,
        _: *const c_char,
        _: *mut c_void,
    ) -> *mut c_char {
        // SAFETY: the engine passes a live context, and the format takes no arguments.
        unsafe {
            qjs::JS_ThrowReferenceError(
                ctx,
                c"There are no modules to import: use the globals".as_ptr(),
            )
        };
        ptr::null_mut()
    }
    // SAFETY: the context is alive, and the hook reads no state.
    unsafe {
        qjs::JS_SetModuleLoaderFunc(
            qjs::JS_GetRuntime(ctx.as_raw().as_ptr()),
            Some(refuse),
            None,
            ptr::null_mut(),
        );
    }
}
