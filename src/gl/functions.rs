//! The functions that glow lacks, and the buffer functions with their real sizes: glow's stop at 2 GiB.

use std::ffi::{CStr, c_void};

use super::Handles;
use crate::{Error, Result};

type GetIndexed<T> = unsafe extern "system" fn(u32, u32, *mut T);

pub(super) struct Functions {
    pub buffer_data: unsafe extern "system" fn(u32, isize, *const c_void, u32),
    pub buffer_sub_data: unsafe extern "system" fn(u32, isize, isize, *const c_void),
    pub get_buffer_sub_data: unsafe extern "system" fn(u32, isize, isize, *mut c_void),
    pub copy_buffer_sub_data: unsafe extern "system" fn(u32, u32, isize, isize, isize),
    pub map_buffer_range: unsafe extern "system" fn(u32, isize, isize, u32) -> *mut c_void,
    pub provoking_vertex: unsafe extern "system" fn(u32),
    pub is_enabled_indexed: unsafe extern "system" fn(u32, u32) -> u8,
    pub get_booleans_indexed: GetIndexed<u8>,
    /// The rest need their extensions too, since a driver may give an address for any name.
    pub clip_control: Option<unsafe extern "system" fn(u32, u32)>,
    pub get_floats_indexed: Option<GetIndexed<f32>>,
    pub get_doubles_indexed: Option<GetIndexed<f64>>,
}

impl Functions {
    pub fn load(handles: Handles) -> Result<Self> {
        // SAFETY: the fields' types are those of the OpenGL specification.
        unsafe {
            Ok(Self {
                buffer_data: load(handles, c"glBufferData")?,
                buffer_sub_data: load(handles, c"glBufferSubData")?,
                get_buffer_sub_data: load(handles, c"glGetBufferSubData")?,
                copy_buffer_sub_data: load(handles, c"glCopyBufferSubData")?,
                map_buffer_range: load(handles, c"glMapBufferRange")?,
                provoking_vertex: load(handles, c"glProvokingVertex")?,
                is_enabled_indexed: load(handles, c"glIsEnabledi")?,
                get_booleans_indexed: load(handles, c"glGetBooleani_v")?,
                clip_control: load(handles, c"glClipControl").ok(),
                get_floats_indexed: load(handles, c"glGetFloati_v").ok(),
                get_doubles_indexed: load(handles, c"glGetDoublei_v").ok(),
            })
        }
    }
}

/// Looks up a function of the current context.
///
/// # Safety
/// `F` is the function's pointer type.
pub(super) unsafe fn load<F: Copy>(handles: Handles, name: &CStr) -> Result<F> {
    const { assert!(size_of::<F>() == size_of::<*const c_void>()) };
    let address = handles.address(name);
    if address.is_null() {
        return Err(Error::unavailable(format!(
            "the OpenGL driver lacks {}",
            name.to_string_lossy()
        )));
    }
    // SAFETY: the caller vouches for the type, and the address is not null.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}
