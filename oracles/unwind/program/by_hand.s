# Frames that no compiler can be made to give.
        .macro  function name
        .globl  \name
        .type   \name, @function
\name:  .cfi_startproc
        .endm
        .macro  endfunction name
        .cfi_endproc
        .size   \name, . - \name
        .endm
        .macro  save register
        push    \register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \register, 0
        .endm
        .macro  reload register
        pop     \register
        .cfi_adjust_cfa_offset -8
        .cfi_restore \register
        .endm

# Calls its argument as the root of a stack, which it marks in all the usual
# ways. It aligns the stack, as the C library's paths depend on that.
        function Root
        .cfi_undefined %rip
        push    %rbp
        push    %rbx
        mov     %rsp, %rbx
        and     $-4096, %rsp
        xor     %ebp, %ebp
        .rept   8
        push    $0
        .endr
        call    *%rdi
        mov     %rbx, %rsp
        pop     %rbx
        pop     %rbp
        ret
        endfunction Root

# Three rows are remembered at once, each with another frame address.
        function NestedStates
        .irp    register, %r12, %r13, %r14
        .cfi_remember_state
        save    \register
        .endr
        call    Work
        .irp    register, %r14, %r13, %r12
        pop     \register
        .cfi_restore_state
        .endr
        ret
        endfunction NestedStates

# As in the lazy resolver, and its callee's rows do not mention rbx.
        function BasedOnRbx
        save    %rbx
        mov     %rsp, %rbx
        .cfi_def_cfa_register %rbx
        and     $-64, %rsp
        call    Work
        mov     %rbx, %rsp
        .cfi_def_cfa_register %rsp
        reload  %rbx
        ret
        endfunction BasedOnRbx

# Its return address is the first instruction of another function.
        function EndsInCall
        save    %rbx
        call    NeverReturns
        endfunction EndsInCall
        function AfterCall
        ret
        endfunction AfterCall

# The byte before the interrupted instruction is in another function's row.
        function EndsInFrame
        save    %rbx
        int3
        endfunction EndsInFrame
        function FaultsAtOnce
        ud2
        ret
        endfunction FaultsAtOnce

# It shows that a wrong table is blamed, and not the unwinder.
        function WrongOnPurpose
        push    %rbx
        pop     %rbx
        ret
        endfunction WrongOnPurpose

        .section .note.GNU-stack, "", @progbits
