"""Two changes to how Numba compiles our functions, which together halve the wait on first use.

This builds on Numba's internals, which is why pyproject.toml bounds Numba's version.
"""

from typing import Any

from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import IRProcessing


@register_pass(mutates_CFG=False, analysis_only=False)
class _FixedFields(FunctionPass):  # type: ignore[misc]
    """Writes in the values of an argument's fields that its type fixes, such as `kernel.items`.

    Numba then drops the branches that they rule out, before it compiles what those would call.
    """

    _name = "recspread_fixed_fields"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        definitions = state.func_ir._definitions
        for block in state.func_ir.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                value = _fixed(state, assignment.value)
                if isinstance(value, int | float):
                    own = definitions[assignment.target.name]
                    at = own.index(assignment.value)
                    own[at] = assignment.value = ir.Const(value, assignment.loc)
        return True


def _fixed(state: Any, value: Any) -> Any:
    """Give a value's constant, or a dict of the constants of its fields, or None."""
    if isinstance(value, ir.Arg):
        return getattr(state.args[value.index], "constants", None)
    if isinstance(value, ir.Var):
        definitions = state.func_ir._definitions[value.name]
        return _fixed(state, definitions[0]) if len(definitions) == 1 else None
    if isinstance(value, ir.Expr) and value.op == "getattr":
        fields = _fixed(state, value.value)
        return fields.get(value.attr) if isinstance(fields, dict) else None
    return None


# These serve closures, generators, literals, `with` and fused array expressions. We compile none.
_UNUSED_PASSES = {
    "with_lifting",
    "inline_closure_likes",
    "rewrite_semantic_constants",
    "Rewrite dynamic raises",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
    "find_literally",
    "literal_unroll",
    "LiteralPropagation",
    "nopython_rewrites",
    "dump_parfor_diagnostics",
}


class EntryCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_FixedFields, IRProcessing)
        pipeline.finalize()
        return [pipeline]


class HelperCompiler(EntryCompiler):
    """Leaves a helper as LLVM's code, to be optimised once, inside the function that Python calls.

    Numba would optimise it and make machine code for it, and again within each of its callers.
    """

    def define_pipelines(self) -> list[Any]:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), "helper")
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].name() not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    @property
    def codegen(self) -> Any:
        return _NoMachineCode(self._codegen)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _NoMachineCode:
    """Stands in for the code generator, which would hand machine code its environment."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def set_env(self, name: str, environment: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)
