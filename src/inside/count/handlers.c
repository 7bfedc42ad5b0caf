#include "count/handlers.h"

#include <string.h>

#include "base/clock.h"
#include "base/pages.h"
#include "count/changeover.h"
#include "count/dispatch.h"
#include "count/lookup.h"
#include "count/marks.h"
#include "count/publish.h"
#include "count/settle.h"
#include "count/trace/tracing.h"
#include "count/trace/windows.h"
#include "count/x86/gate.h"
#include "count/x86/masks.h"

#define LAST_SIGNAL 64

/* As the kernel has it. */
struct action {
    void (*handler)(int, siginfo_t *, void *);
    uint64_t flags;
    void *restorer;
    uint64_t mask;
};

/* What it takes to go on as if no signal had come. */
struct interruption {
    const struct mark *mark; /* NULL if the thread was not in the cache */
    greg_t registers[REG_EFL + 1], shown_rip, shown_rsp;
    struct slots slots;
    struct label label;
    uint64_t travel;
};

static struct action actions[LAST_SIGNAL + 1];
static struct guest *(*obtain_guest)(void);

static void on_signal(int number, siginfo_t *info, void *argument);

static long install(int number, const struct action *action, struct action *previous)
{
    return system_call(SYS_rt_sigaction, number, (long)action, (long)previous, sizeof(uint64_t));
}

static bool is_function(const struct action *action)
{
    return (uintptr_t)action->handler > (uintptr_t)SIG_IGN;
}

static long set_action(int number, struct action action)
{
    struct action ours = {on_signal, (action.flags | SA_SIGINFO) & ~(SA_RESETHAND | SA_NODEFER),
                          action.restorer, ALL_SIGNALS};
    long failure = install(number, is_function(&action) ? &ours : &action, NULL);
    if (!failure && action.handler != on_signal)
        actions[number] = action;
    return failure;
}

void handlers_take_over(struct guest *(*own_guest)(void))
{
    obtain_guest = own_guest;
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        struct action action = {0};
        if (!install(number, NULL, &action) && is_function(&action))
            set_action(number, action);
    }
}

long handlers_exchange(int number, uintptr_t action, uintptr_t previous, uintptr_t mask_size)
{
    struct action wanted = {0}, *before = (struct action *)previous;
    if (action && (!page_is_readable(action) || !page_is_readable(action + sizeof wanted - 1)))
        return -EFAULT;
    if (action)
        wanted = *(const struct action *)action;
    /* The kernel checks the other arguments. */
    long failure = system_call(SYS_rt_sigaction, number, 0, (long)previous, (long)mask_size);
    if (!failure && before && before->handler == on_signal)
        *before = actions[number];
    return failure || !action ? failure : set_action(number, wanted);
}

static struct action take_action(int number)
{
    system_lock();
    struct action action = actions[number];
    if (action.flags & SA_RESETHAND)
        set_action(number, (struct action){NULL, action.flags, action.restorer, action.mask});
    system_unlock();
    return action;
}

static uint64_t *mask_of(ucontext_t *context)
{
    return (uint64_t *)&context->uc_sigmask;
}

static bool is_between(greg_t address, const void *low, const void *high)
{
    return range_holds((struct address_range){(uintptr_t)low, (uintptr_t)high}, address);
}

/* In the dispatcher the signal is sent again, to arrive once the thread has left. */
static bool postpone(struct guest *guest, const siginfo_t *info, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    if (is_between(registers[REG_RIP], gate_leave, gate_end)) {
        memcpy(registers, guest->registers, sizeof guest->registers);
    } else if (is_between(registers[REG_RIP], gate_check_in, gate_leave) ||
               is_between(registers[REG_RSP], (char *)guest - DISPATCHER_STACK_SIZE, guest + 1)) {
        guest->mask = *mask_of(context);
        guest->is_held = true;
        *mask_of(context) = ALL_SIGNALS;
    } else {
        return false;
    }
    guest->was_interrupted |= info->si_code == SI_TIMER && host->is_sample(info);
    system_call(SYS_rt_tgsigqueueinfo, system_call(SYS_getpid, 0, 0, 0, 0), guest->tid,
                info->si_signo, (long)info);
    return true;
}

/* In a loop without a count word, what its end would have added to one by now. */
static uint64_t travel_of(const struct mark *mark, const struct slots *slots,
                          const greg_t *registers)
{
    const struct basic_block *block = &graph.blocks[mark->block];
    uint64_t travel = registers[context_index(block->step_register)] - slots->loop_start;
    travel = block->stride < 0 ? -travel : travel;
    return !mark->in_loop ? 0 : block->step_is_wide ? travel : (uint32_t)travel;
}

static void show_program(struct guest *guest, struct interruption *interruption, greg_t *registers)
{
    *interruption = (struct interruption){.mark = mark_at(registers[REG_RIP]),
                                          .slots = guest->bank->slots,
                                          .label = guest->bank->label};
    memcpy(interruption->registers, registers, sizeof interruption->registers);
    if (interruption->mark) {
        mark_undo(interruption->mark, &interruption->slots, registers);
        interruption->travel = travel_of(interruption->mark, &interruption->slots, registers);
    }
    interruption->shown_rip = registers[REG_RIP];
    interruption->shown_rsp = registers[REG_RSP];
}

static struct departure departure_of(const struct interruption *interruption)
{
    return (struct departure){interruption->mark, interruption->shown_rip, interruption->travel};
}

/* The count words are told that the thread has left for good, and if it comes back, that it had
 * not.
 */
static void count_leaving(struct guest *guest, const struct interruption *interruption, int times)
{
    const struct mark *mark = interruption->mark;
    if (!mark || mark->node == NODE_ELSEWHERE)
        return;
    system_lock();
    changeover_leak(guest->bank, departure_of(interruption), times);
    system_unlock();
}

static void resume(struct guest *guest, struct interruption *interruption, greg_t *registers)
{
    if (!interruption->mark || registers[REG_RIP] != interruption->shown_rip ||
        registers[REG_RSP] != interruption->shown_rsp) {
        if (guest->is_inside)
            lookup_resume(guest->bank, registers);
        return;
    }
    const struct bank *of_handler = guest->bank;
    guest_use_label(guest, interruption->label);
    guest_unlock(guest);
    if (guest->bank != of_handler)
        guest_alert(guest);
    bank_spoil_trace(guest->bank);
    count_leaving(guest, interruption, -1);
    mark_redo(interruption->mark, &interruption->slots, interruption->registers, registers);
    guest->bank->slots = interruption->slots;
}

static void run_handler(int number, siginfo_t *info, ucontext_t *context, struct action action)
{
    uint64_t own = action.flags & SA_NODEFER ? 0 : UINT64_C(1) << (number - 1);
    system_set_mask(*mask_of(context) | action.mask | own);
    if (is_function(&action))
        action.handler(number, info, context);
    system_set_mask(ALL_SIGNALS);
}

static bool is_invitation(const siginfo_t *info)
{
    return info->si_code == SI_QUEUE && info->si_value.sival_ptr == host->invited;
}

static void run_for_guest(struct guest *guest, int number, siginfo_t *info, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    struct action action = take_action(number);
    struct interruption interruption;
    show_program(guest, &interruption, registers);
    count_leaving(guest, &interruption, 1);
    tracing_interrupt(guest);
    if (info->si_code > 0 && (greg_t)info->si_addr == interruption.registers[REG_RIP])
        info->si_addr = (void *)registers[REG_RIP];
    if ((uintptr_t)context - (uintptr_t)context->uc_stack.ss_sp < context->uc_stack.ss_size) {
        guest->signal_stack = context->uc_stack;
        guest->on_signal_stack = true;
    }
    if (guest->is_inside || is_invitation(info))
        gate_check_in(COUNTING_UPDATE);
    if (!is_invitation(info))
        run_handler(number, info, context, action);
    /* The handler may have forked. */
    guest = this_guest;
    if (guest->is_gone)
        return;
    gate_check_in(REQUEST_LEAVE);
    tracing_interrupt(guest);
    resume(guest, &interruption, registers);
}

/* Returns whether the thread has left its block, to go on in traced code. */
static bool open_window(struct guest *guest, const struct interruption *interruption)
{
    const struct mark *mark = interruption->mark;
    if (host->tracing != TRACING_WINDOWS || !mark->block || guest->has_window ||
        guest->bank->label.state != STATE_USEFUL)
        return false;
    struct area *area = graph.routines[graph.blocks[mark->block].routine].area;
    system_lock();
    bool opens = changeover_can_split(departure_of(interruption)) &&
                 tracing_opens_window(guest, area, interruption->shown_rip);
    if (opens) {
        changeover_split(guest->bank, departure_of(interruption));
        guest_alert(guest);
    }
    system_unlock();
    return opens;
}

static int64_t take_added_time(struct guest *guest)
{
    if (guest->has_window)
        window_pay();
    int64_t added = guest->was_interrupted && !guest->has_window ? INT64_MAX : guest->unsampled;
    guest->was_interrupted = false;
    guest->unsampled = 0;
    return added;
}

static void sample_masks(struct guest *guest, const struct mark *mark)
{
    uint32_t routine = graph.blocks[mark->block].routine;
    if (!mark->block || !masks_are_due(&graph.routines[routine]))
        return;
    system_lock();
    enum mask_phase phase = masks_note_sample(&graph.routines[routine]);
    if (phase == MASKS_FIRST_BURST)
        publish_all();
    else if (phase == MASKS_LATER_BURST)
        publish_one_routine(guest->bank, routine);
    if (phase != MASKS_EXACT)
        masks_start_burst(&graph.routines[routine]);
    system_unlock();
}

/* A sample is ours, so it runs natively. It also finds a thread that has escaped. */
static void sample(struct guest *guest, const siginfo_t *info, ucontext_t *context)
{
    KEEP_ERRNO;
    greg_t *registers = context->uc_mcontext.gregs;
    struct interruption interruption = {0};
    if (guest)
        show_program(guest, &interruption, registers);
    bool is_counted = interruption.mark || (guest && guest->wild_target == registers[REG_RIP]);
    host->sample(info, context,
                 (struct counted_sample){is_counted, guest ? take_added_time(guest) : 0});
    int64_t began = clock_now();
    if (interruption.mark)
        sample_masks(guest, interruption.mark);
    if (interruption.mark && !open_window(guest, &interruption))
        memcpy(registers, interruption.registers, sizeof interruption.registers);
    else if (guest && guest->is_inside)
        lookup_resume(guest->bank, registers);
    publish_if_due();
    lookup_thin_if_due();
    if (guest && !guest->has_window)
        guest->unsampled += clock_now() - began;
}

/* It is a signal with no handler, after which the thread goes on in the cache. */
static void accept_invitation(int number, siginfo_t *info, ucontext_t *context)
{
    struct guest *guest = obtain_guest();
    if (guest)
        run_for_guest(guest, number, info, context);
    COMPARE_EXCHANGE(*host->invited, system_thread_id(), 0);
}

static void on_signal(int number, siginfo_t *info, void *argument)
{
    gate_clear_flags();
    /* The child of a vfork sees its parent's thread-local storage. */
    struct guest *guest = this_guest && this_guest->tid == system_thread_id() ? this_guest : NULL;
    if (guest && postpone(guest, info, argument))
        return;
    if (host->is_sample(info))
        sample(guest, info, argument);
    else if (is_invitation(info))
        accept_invitation(number, info, argument);
    else if (guest && !guest->is_gone)
        run_for_guest(guest, number, info, argument);
    else
        run_handler(number, info, argument, take_action(number));
}
