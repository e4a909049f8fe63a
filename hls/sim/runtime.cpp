#include "hls/sim/runtime.h"

#include <memory>

/* XRT 2.13 exports these, but installs no header for them. */
namespace xrt_core
{
class device
{
  public:
    void register_axlf(const axlf *xclbin);
};
std::shared_ptr<device> get_userpf_device(void *handle, unsigned index);
} // namespace xrt_core

/* XRT's forwarding objects ask this before each query about the card. Given no answer, they
 * assume ordinary DMA, which is right. */
namespace xclcpuemhal2
{
struct CpuemShim {
    static CpuemShim *handleCheck(void *handle);
};
CpuemShim *CpuemShim::handleCheck(void * /*handle*/)
{
    return nullptr;
}
} // namespace xclcpuemhal2

using Device = std::shared_ptr<xrt_core::device>;

void *runtime_attach(void *card, unsigned index)
{
    return new Device(xrt_core::get_userpf_device(card, index));
}

void runtime_detach(void *runtime)
{
    delete static_cast<Device *>(runtime);
}

bool runtime_register(void *runtime, const axlf *xclbin)
{
    try {
        (*static_cast<Device *>(runtime))->register_axlf(xclbin);
        return true;
    } catch (const std::exception &) {
        return false;
    }
}
