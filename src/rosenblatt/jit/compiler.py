"""Numba's compiler, without the work that our loops do not need.

Numba optimises each function three times and makes machine code for it, even for a helper that is
only ever inlined. Here a loop is optimised once, after its helpers have been linked into it.
"""

import gc
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LoopLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        # The passes that Numba runs first only remove reference counts, and we have none.
        manager = self._codegen._module_pass_manager()
        passes, *builder = manager if isinstance(manager, tuple) else [manager]  # before 0.62
        passes.run(self._final_module, *builder)


class _HelperLibrary(_LoopLibrary):
    """Keeps a helper's LLVM code as it is, for its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        # Only a call from Python needs the environment, and there is no machine code to hold it.
        self._codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class LeanCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        """Pause the garbage collector, which would walk the compiler's objects again and again."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_enabled:
                gc.enable()

    def define_pipelines(self) -> Any:
        state = self.state
        kind = _HelperLibrary if state.flags.no_cpython_wrapper else _LoopLibrary
        state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()
