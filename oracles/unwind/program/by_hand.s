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

# The rule for rbp is dropped on a path that is not taken, and then restored.
        function RestoredRule
        save    %rbp
        jmp     1f
        .cfi_remember_state
        reload  %rbp
        ret
1:      .cfi_restore_state
        .cfi_def_cfa_offset 16  # LLVM 14 loses count of it at a restore.
        xor     %ebp, %ebp
        call    Work
        reload  %rbp
        ret
        endfunction RestoredRule

# As in the lazy resolver. Work's rows do not mention the register, and
# ClobbersAll's say where it is.
        .irp    register, rbx, r12, r13, r14, r15
        function BasedOn_\register
        save    %\register
        mov     %rsp, %\register
        .cfi_def_cfa_register %\register
        and     $-64, %rsp
        call    Work
        call    ClobbersAll
        mov     %\register, %rsp
        .cfi_def_cfa_register %rsp
        reload  %\register
        ret
        endfunction BasedOn_\register
        .endr

        function ClobbersAll
        .irp    register, %rbx, %r12, %r13, %r14, %r15
        save    \register
        xor     \register, \register
        .endr
        .irp    register, %r15, %r14, %r13, %r12, %rbx
        reload  \register
        .endr
        ret
        endfunction ClobbersAll

# It calls itself that many times, in few instructions.
        function Deep
        dec     %edi
        jz      1f
        call    Deep
1:      ret
        endfunction Deep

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
