/* The system calls that the cache must see. They are caught as instructions, because libc makes
 * many of them without going through a symbol. */
#include <asm/prctl.h>
#include <sched.h>

#include "base/pages.h"
#include "count/areas.h"
#include "count/dispatch.h"
#include "count/handlers.h"
#include "count/publish.h"
#include "count/settle.h"
#include "count/trace/tracing.h"
#include "count/x86/gate.h"

/* Older headers lack these. */
#define CALL_RSEQ 334
#define CALL_CLONE3 435
#define SYSTEM_CALL_SIZE 2

/* Each returns false to let the call go to the kernel as it is. */
typedef bool interceptor(struct guest *guest, const struct exit *exit);

static void set_result(struct guest *guest, const struct exit *exit, long result)
{
    guest->registers[REG_RAX] = result;
    guest->registers[REG_RCX] = guest->registers[REG_RIP] = (greg_t)exit->address;
    guest->registers[REG_R11] = guest->registers[REG_EFL];
}

static bool answer(struct guest *guest, const struct exit *exit, long result)
{
    set_result(guest, exit, result);
    dispatch_resume(guest);
    return true;
}

static bool escape(struct guest *guest, const struct exit *exit, enum loss loss)
{
    guest->registers[REG_RIP] = (greg_t)exit->address - SYSTEM_CALL_SIZE;
    dispatch_escape(guest, loss);
    return true;
}

static bool on_action(struct guest *guest, const struct exit *exit)
{
    const greg_t *registers = guest->registers;
    guest_lock(guest);
    return answer(guest, exit,
                  handlers_exchange((int)registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                    registers[REG_R10]));
}

static bool on_signal_return(struct guest *guest, const struct exit *exit)
{
    return escape(guest, exit, LOSS_ESCAPE_INSTRUCTION);
}

static bool on_architecture(struct guest *guest, const struct exit *exit)
{
    int request = (int)guest->registers[REG_RDI];
    return (request == ARCH_SET_GS || request == ARCH_GET_GS) &&
           escape(guest, exit, LOSS_ESCAPE_GS);
}

/* The kernel would not know a restartable sequence in its copy. libc itself has none. */
static bool on_restartable(struct guest *guest, const struct exit *exit)
{
    return graph.routines[graph.blocks[exit->block].routine].area->code.role != MODULE_LIBC &&
           answer(guest, exit, -ENOSYS);
}

static struct address_range range_at(greg_t start, greg_t size)
{
    return (struct address_range){start, start + roundup((uintptr_t)size, SMALL_PAGE)};
}

static void drop(struct guest *guest, struct address_range range)
{
    if (areas_overlap(range)) {
        guest_lock(guest);
        areas_drop(range);
    }
}

static bool on_unmap(struct guest *guest, const struct exit *exit)
{
    (void)exit;
    const greg_t *registers = guest->registers;
    if (registers[REG_RAX] != SYS_mmap || registers[REG_R10] & MAP_FIXED)
        drop(guest, range_at(registers[REG_RDI], registers[REG_RSI]));
    if (registers[REG_RAX] == SYS_mremap && registers[REG_R10] & MREMAP_FIXED)
        drop(guest, range_at(registers[REG_R8], registers[REG_RDX]));
    return false;
}

static bool on_protect(struct guest *guest, const struct exit *exit)
{
    (void)exit;
    if (guest->registers[REG_RDX] & PROT_WRITE) {
        guest_lock(guest);
        areas_make_writable(range_at(guest->registers[REG_RDI], guest->registers[REG_RSI]));
    }
    return false;
}

static bool on_process_end(struct guest *guest, const struct exit *exit)
{
    (void)exit;
    if (guest->registers[REG_RAX] != SYS_tgkill || (int)guest->registers[REG_RDX] == SIGABRT) {
        guest_lock(guest);
        publish_all();
    }
    return false;
}

static bool on_thread_end(struct guest *guest, const struct exit *exit)
{
    (void)exit;
    guest_hold_signals(guest);
    STORE(guest->bank->is_dirty, true);
    system_call(SYS_getcpu, (long)&guest->last_cpu, 0, 0, 0);
    gate_end_thread(&guest->is_free, guest->registers[REG_RDI]);
}

/* Call with the lock. */
static uint64_t clone_flags(const greg_t *registers)
{
    if (registers[REG_RAX] == CALL_CLONE3)
        return page_is_readable(registers[REG_RDI]) ? *(const uint64_t *)registers[REG_RDI] : 0;
    if (registers[REG_RAX] == SYS_vfork)
        return CLONE_VM | CLONE_VFORK;
    return registers[REG_RAX] == SYS_clone ? registers[REG_RDI] : 0;
}

/* A child that shares our memory needs thread-local storage of its own, as libc's threads have. The
 * child of a vfork has none, and runs natively up to its exec. */
static bool can_follow(uint64_t flags)
{
    uint64_t thread = CLONE_THREAD | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    return !(flags & CLONE_VM) || (flags & thread) == thread;
}

static void prepare_child(const struct guest *parent, struct guest *child, uint64_t flags)
{
    for (size_t i = 0; i < LENGTH(child->registers); i++)
        child->registers[i] = parent->registers[i];
    child->is_held = true;
    child->mask = parent->mask;
    child->is_gone = !can_follow(flags);
    child->is_forked = !(flags & CLONE_VM);

    if (child->is_forked) {
        child->pins = parent->pins;
        child->on_signal_stack = parent->on_signal_stack;
        child->signal_stack = parent->signal_stack;
    }
    if (child->is_gone && !(flags & CLONE_VFORK))
        host->count_loss(LOSS_ESCAPE_THREAD);
}

static bool on_clone(struct guest *guest, const struct exit *exit)
{
    guest_hold_signals(guest);
    guest_lock(guest);
    uint64_t flags = clone_flags(guest->registers);
    struct guest *child = guest_obtain();
    if (!child)
        return escape(guest, exit, LOSS_ESCAPE_ROOM);
    guest->registers[REG_RIP] = (greg_t)exit->address;
    prepare_child(guest, child, flags);
    bool is_forked = child->is_forked;
    /* The child gets the vector registers as they are, and in a fork a cache that is whole. */
    guest_unlock(guest);
    if (is_forked)
        system_lock();
    long result = gate_clone(child);
    if (is_forked)
        system_unlock();
    if (result < 0 || is_forked || flags & CLONE_VFORK)
        STORE(child->is_free, true);
    return answer(guest, exit, result);
}

__attribute__((used)) void dispatch_child(struct guest *child)
{
    set_result(child, &(struct exit){.address = child->registers[REG_RIP]}, 0);
    if (child->is_gone) {
        system_set_gs(NULL);
        return;
    }
    if (child->is_forked) {
        for (struct guest *other = guests_first(); other; other = other->next)
            other->is_free = other != child;
        system_unlock();
    }
    this_guest = child;
    child->tid = system_thread_id();
    system_set_gs(child->bank);
    guest_settle(child);
    dispatch_resume(child);
    guest_unlock(child);
}

void dispatch_system_call(struct guest *guest, const struct exit *exit)
{
    static interceptor *const interceptors[] = {
        [SYS_rt_sigaction] = on_action,
        [SYS_rt_sigreturn] = on_signal_return,
        [SYS_arch_prctl] = on_architecture,
        [CALL_RSEQ] = on_restartable,
        [SYS_mmap] = on_unmap,
        [SYS_munmap] = on_unmap,
        [SYS_mremap] = on_unmap,
        [SYS_mprotect] = on_protect,
        [SYS_pkey_mprotect] = on_protect,
        [SYS_execve] = on_process_end,
        [SYS_execveat] = on_process_end,
        [SYS_exit_group] = on_process_end,
        [SYS_tgkill] = on_process_end,
        [SYS_exit] = on_thread_end,
        [SYS_clone] = on_clone,
        [CALL_CLONE3] = on_clone,
        [SYS_fork] = on_clone,
        [SYS_vfork] = on_clone,
    };
    uint64_t number = guest->registers[REG_RAX];
    tracing_read_before_gap(guest);
    if (number >= LENGTH(interceptors) || !interceptors[number] ||
        !interceptors[number](guest, exit))
        guest->registers[REG_RIP] = (greg_t)exit->site;
}
