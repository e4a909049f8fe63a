/* How a kernel finds its job, and what that points to: see abi.h. */

#define AT(Type, buffer, offset) ((GLOBAL Type *)((buffer) + (offset)))
#define OWN_JOB(Type) AT(const Type, mail, args.jobs)[group_y()]

DEVICE uint32_t groups_for(uint32_t items, uint32_t each)
{
    return (items + each - 1) / each;
}
