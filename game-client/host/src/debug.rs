//! `Debug` for the public types that consist of callbacks, channels and open files.

use std::fmt;

use crate::builder::Builder;
use crate::control::Control;
use crate::core::Core;
use crate::environment::Environment;
use crate::extension::ModSender;
use crate::host::Host;
use crate::journal::{Batch, Journal};
use crate::kit::{Handlers, KitAddress, KitHandle};

/// Prints the type's name, then the listed fields and the results of the listed getters.
macro_rules! impl_debug {
    ($name:ident $(<$parameter:tt>)? { $($field:ident),* } $($getter:ident()),*) => {
        impl$(<$parameter>)? fmt::Debug for $name$(<$parameter>)? {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter
                    .debug_struct(stringify!($name))
                    $(.field(stringify!($field), &self.$field))*
                    $(.field(stringify!($getter), &self.$getter()))*
                    .finish_non_exhaustive()
            }
        }
    };
}

impl_debug!(Batch<'a> {});
impl_debug!(Builder {
    contract,
    run_dir,
    store_dir
});
impl_debug!(Control {} contract());
impl_debug!(Core {} settings());
impl_debug!(Environment { contract, run_dir });
impl_debug!(Handlers<K> {});
impl_debug!(Host {} address(), run_dir());
impl_debug!(Journal {});
impl_debug!(KitAddress {});
impl_debug!(KitHandle<K> {});
impl_debug!(ModSender {});
