#pragma once

#include "LoopbackListener.h"
#include "TemporaryDirectory.h"

#include <csignal>
#include <format>
#include <fstream>
#include <vector>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace carob::test {

/// Runs nginx on loopback ports until it is destroyed. It serves the files of its own temporary directory,
/// with and without TLS, and stores the bodies of PUT requests there.
class NginxServer {
public:
    static constexpr const char* programPath = "/usr/sbin/nginx";

    static bool isInstalled() { return ::access(programPath, X_OK) == 0; }

    /// `locations` is added to the configuration of the server.
    explicit NginxServer(std::string_view locations = "") {
        createCertificate("valid", "IP:127.0.0.1");
        createCertificate("misnamed", "DNS:other.invalid");
        // `user` lets the worker read the private directory. nginx ignores it unless it runs as root.
        std::ofstream(getPath("nginx.conf")) << std::format(
            R"(daemon off; user root; pid nginx.pid; error_log stderr crit;
            events {{ worker_connections 900; }}
            http {{
              access_log off; root .; client_max_body_size 0; dav_methods PUT DELETE; keepalive_requests 1000000;
              client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp;
              scgi_temp_path tmp;
              server {{ listen 127.0.0.1:{}; listen 127.0.0.1:{} ssl http2; {}
                       ssl_certificate valid.pem; ssl_certificate_key valid.key; }}
              server {{ listen 127.0.0.1:{} ssl; ssl_certificate misnamed.pem; ssl_certificate_key misnamed.key; }}
            }})",
            listeners_[0].getPort(), listeners_[1].getPort(), locations, listeners_[2].getPort());
        process_ =
            startProgram({programPath, "-e", "stderr", "-p", getPath(""), "-c", getPath("nginx.conf")});
    }
    NginxServer(const NginxServer&) = delete;
    NginxServer& operator=(const NginxServer&) = delete;
    ~NginxServer() {
        ::kill(process_, SIGTERM);
        ::waitpid(process_, nullptr, 0);
    }

    /// The certificate of the TLS port is `valid.pem`, and that of the misnamed port is `misnamed.pem`.
    [[nodiscard]] std::string getPath(std::string_view name) const { return directory_ / name; }

    [[nodiscard]] std::string getHTTPOrigin() const { return listeners_[0].getOrigin("http"); }
    [[nodiscard]] std::string getTLSOrigin() const { return listeners_[1].getOrigin("https"); }

    /// An origin whose certificate is for another host.
    [[nodiscard]] std::string getMisnamedOrigin() const { return listeners_[2].getOrigin("https"); }

private:
    /// nginx adopts the listening sockets that the variable NGINX names, so no port is ever unbound.
    pid_t startProgram(std::vector<std::string> arguments) const {
        std::vector<char*> pointers;
        for (std::string& argument : arguments)
            pointers.push_back(argument.data());
        pointers.push_back(nullptr);
        std::string variable = "NGINX=";
        for (const LoopbackListener& listener : listeners_)
            variable += std::format("{};", listener.getDescriptor());
        char* const environment[]{variable.data(), nullptr};
        const pid_t child = ::fork();
        if (child < 0)
            throw std::system_error(errno, std::generic_category(), "fork");
        if (child != 0)
            return child;
        ::prctl(PR_SET_PDEATHSIG, SIGTERM);
        for (const LoopbackListener& listener : listeners_) {
            ::fcntl(listener.getDescriptor(), F_SETFD, 0);
            ::fcntl(listener.getDescriptor(), F_SETFL, O_NONBLOCK);
        }
        ::dup2(::open("/dev/null", O_WRONLY), STDERR_FILENO);
        ::execvpe(pointers[0], pointers.data(), environment);
        ::_exit(127);
    }

    void createCertificate(const std::string& name, const std::string& subject) const {
        const pid_t child = startProgram({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                                          "ec_paramgen_curve:P-256", "-nodes", "-days", "1", "-subj",
                                          "/CN=" + name, "-addext", "subjectAltName=" + subject, "-keyout",
                                          getPath(name + ".key"), "-out", getPath(name + ".pem")});
        int status = -1;
        ::waitpid(child, &status, 0);
        if (status != 0)
            throw std::runtime_error(std::format("`openssl req` ended with the wait status {}", status));
    }

    TemporaryDirectory directory_;
    LoopbackListener listeners_[3];
    pid_t process_ = 0;
};

} // namespace carob::test
