//! Buffers over memory that Vulkan has exported (`GL_EXT_memory_object_fd`).

use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};

use glow::HasContext;

use super::functions::load;
use super::{Buffer, Context};
use crate::{Error, Result};

const DEDICATED_MEMORY_OBJECT: u32 = 0x9581;
const HANDLE_TYPE_OPAQUE_FD: u32 = 0x9586;
const NUM_DEVICE_UUIDS: u32 = 0x9596;
const DEVICE_UUID: u32 = 0x9597;

impl Context {
    /// The identity that Vulkan and OpenCL also give the device, if the driver tells it.
    pub(crate) fn device_uuid(&self) -> Option<[u8; 16]> {
        type GetBytes = unsafe extern "system" fn(u32, u32, *mut u8);
        if !self.has_extension("GL_EXT_memory_object") {
            return None;
        }
        let mut uuid = [0; 16];
        // SAFETY: the extension is there, that is the function's type, and a UUID has 16 bytes.
        let asked = self.checked("glGetUnsignedBytei_vEXT", |gl| unsafe {
            if let Ok(get) = load::<GetBytes>(self.handles(), c"glGetUnsignedBytei_vEXT")
                && gl.get_parameter_i32(NUM_DEVICE_UUIDS) > 0
            {
                get(DEVICE_UUID, 0, uuid.as_mut_ptr());
            }
        });
        (asked.is_ok() && uuid != [0; 16]).then_some(uuid)
    }
}

/// OpenGL's reference to an allocation of Vulkan's. Drop it after the buffer that is made of it.
pub(crate) struct ImportedMemory {
    name: u32,
    delete: unsafe extern "system" fn(i32, *const u32),
    context: Context,
}

impl ImportedMemory {
    /// Fails with the reason if `context` cannot import.
    pub fn check_support(context: &Context) -> Result<()> {
        if context.has_extension("GL_EXT_memory_object_fd") {
            return Ok(());
        }
        Err(Error::unavailable(format!("{} lacks GL_EXT_memory_object_fd", context.renderer())))
    }

    /// # Safety
    /// `fd` is the opaque handle of an allocation of `size` bytes on the context's device, and
    /// `dedicated` says whether that is a dedicated allocation.
    pub unsafe fn new(context: &Context, fd: OwnedFd, size: u64, dedicated: bool) -> Result<Self> {
        type Create = unsafe extern "system" fn(i32, *mut u32);
        type SetParameter = unsafe extern "system" fn(u32, u32, *const i32);
        type Import = unsafe extern "system" fn(u32, u64, u32, i32);
        Self::check_support(context)?;
        let handles = context.handles();
        // SAFETY: the extension is there, the types are its own, and the caller vouches for `fd`.
        unsafe {
            let create: Create = load(handles, c"glCreateMemoryObjectsEXT")?;
            let set_parameter: SetParameter = load(handles, c"glMemoryObjectParameterivEXT")?;
            let import: Import = load(handles, c"glImportMemoryFdEXT")?;
            let delete = load(handles, c"glDeleteMemoryObjectsEXT")?;
            let mut memory = Self { name: 0, delete, context: context.clone() };
            context.checked("glCreateMemoryObjectsEXT", |_| {
                create(1, &mut memory.name);
                if dedicated {
                    set_parameter(memory.name, DEDICATED_MEMORY_OBJECT, &1);
                }
            })?;
            context.checked("glImportMemoryFdEXT", |_| {
                import(memory.name, size, HANDLE_TYPE_OPAQUE_FD, fd.as_raw_fd());
            })?;
            // A successful import hands the descriptor to the driver. After a failure we close it.
            let _ = fd.into_raw_fd();
            Ok(memory)
        }
    }

    /// A buffer over the first `size` bytes.
    pub fn buffer(&self, size: usize) -> Result<Buffer> {
        type BufferStorageFn = unsafe extern "system" fn(u32, isize, u32, u64);
        // SAFETY: that is its type.
        let storage: BufferStorageFn =
            unsafe { load(self.context.handles(), c"glBufferStorageMemEXT") }?;
        // SAFETY: a buffer is bound, and the driver checks the size against the memory.
        let allocate = |size| unsafe { storage(glow::COPY_WRITE_BUFFER, size, self.name, 0) };
        Buffer::with_storage(&self.context, size, true, "glBufferStorageMemEXT", allocate)
    }
}

impl Drop for ImportedMemory {
    fn drop(&mut self) {
        self.context.current();
        // SAFETY: the context is current, and the name is ours, or zero, which is ignored.
        unsafe { (self.delete)(1, &self.name) }
    }
}
