use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let for_parsing =
        tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four belong together, and no other thread and nothing of tree-sitter's exists yet.
    unsafe { tree_sitter::set_allocator(Some(for_parsing)) };
    testreach::cli::main()
}
