/* Preloaded into the launchers, which would listen on every interface whatever they are told. */
#define _GNU_SOURCE
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int bind(int descriptor, __CONST_SOCKADDR_ARG wanted, socklen_t length)
{
    union {
        struct sockaddr_storage any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } address = {0};
    memcpy(&address, wanted.__sockaddr__, length < sizeof address ? length : sizeof address);
    if (address.any.ss_family == AF_INET)
        address.four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (address.any.ss_family == AF_INET6)
        address.six.sin6_addr = in6addr_loopback;
    return (int)syscall(SYS_bind, descriptor, &address, length);
}
