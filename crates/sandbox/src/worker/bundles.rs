//! The guest-side JavaScript, which the build script compiled to bytecode.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rquickjs::{Ctx, Exception, Function, Module, Object, Result, Value};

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
            return Err(Exception::throw_internal(ctx, &format!("there is no bundle named {name}")));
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
