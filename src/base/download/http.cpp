#include "base/download/http.h"

#include "base/io/build_info.h"
#include "base/io/json.h"
#include "gpucompat/error.h"

#include <curl/curl.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <thread>

namespace gpucompat {
namespace {

struct Transfer {
    std::string bytes;
    std::size_t limit = 0;
    bool is_too_long = false;
};

std::size_t receive(const char* data, std::size_t size, std::size_t count, void* context) {
    Transfer& transfer = *static_cast<Transfer*>(context);
    transfer.is_too_long = transfer.bytes.size() + size * count > transfer.limit;
    if (transfer.is_too_long) {
        return 0;
    }
    transfer.bytes.append(data, size * count);
    return size * count;
}

/// The libcurl in the portable archive cannot know where this distribution keeps them. Empty if there is none.
std::string trusted_certificates() {
    for (const char* const variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
        if (const char* const named = std::getenv(variable); named != nullptr && *named != '\0') {
            return named;
        }
    }
    const Json host = resource_json("host.json");
    for (const Json& file : host["certificates"]) {
        if (std::error_code ignored; std::filesystem::exists(file.get<std::string>(), ignored)) {
            return file;
        }
    }
    return {};
}

/// A query, which may hold a token, stays at the end.
std::string address_in(std::string_view folder, const std::string& file) {
    const std::string_view path = folder.substr(0, folder.find('?'));
    return fmt::format("{}{}{}{}", path, path.ends_with('/') ? "" : "/", file, folder.substr(path.size()));
}

/// curl's own account is not used, as it quotes the addresses that it cannot take apart.
std::string reason_for(CURLcode code, CURL* curl) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    long proxy_status = 0;
    curl_easy_getinfo(curl, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
    if (code == CURLE_SSL_CACERT_BADFILE) {
        return "there are no certificates to trust; install ca-certificates, or set SSL_CERT_FILE";
    }
    return code == CURLE_HTTP_RETURNED_ERROR ? fmt::format("the server answered with status {}", status)
           : proxy_status >= 300             ? fmt::format("the proxy answered with status {}", proxy_status)
                                             : curl_easy_strerror(code);
}

/// Whether the same request may well succeed in a moment. A server that cannot be reached at all is not waited for
/// again.
bool is_transient(CURLcode code, CURL* curl) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    constexpr CURLcode broken_connections[] = {CURLE_PARTIAL_FILE, CURLE_GOT_NOTHING,       CURLE_RECV_ERROR,
                                               CURLE_SEND_ERROR,   CURLE_SSL_CONNECT_ERROR, CURLE_HTTP2,
                                               CURLE_HTTP2_STREAM};
    if (code == CURLE_HTTP_RETURNED_ERROR) {
        return status == 408 || status == 429 || status >= 500;
    }
    if (code == CURLE_OPERATION_TIMEDOUT) {
        return status != 0;
    }
    return std::ranges::count(broken_connections, code) > 0;
}

std::string sha256_of(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> sum = {};
    if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), sum.data()) == nullptr) {
        throw Error("OpenSSL cannot compute a SHA-256 sum; check its configuration");
    }
    return fmt::format("{:02x}", fmt::join(sum, ""));
}

} // namespace

std::string download(const std::string& folder, const std::string& file, std::size_t limit) {
    const std::string address = address_in(folder, file);
    const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
    CURL* const curl = handle.get();
    Transfer transfer{.limit = limit};
    curl_easy_setopt(curl, CURLOPT_URL, address.c_str());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https,http,file");
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, address.starts_with("http:") ? "https,http" : "https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, fmt::format("gpucompat/{}", program_version()).c_str());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
    if (const std::string certificates = trusted_certificates(); !certificates.empty()) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, certificates.c_str());
        curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, certificates.c_str());
    }
    CURLcode code = curl_easy_perform(curl);
    for (const int seconds : {0, 1, 3}) {
        if (is_transient(code, curl)) {
            std::this_thread::sleep_for(std::chrono::seconds(seconds));
            transfer.bytes.clear();
            code = curl_easy_perform(curl);
        }
    }
    if (code != CURLE_OK) {
        throw Error(fmt::format("cannot download {}: {}", file,
                                transfer.is_too_long ? fmt::format("it is longer than the {} bytes expected", limit)
                                                     : reason_for(code, curl)));
    }
    return std::move(transfer.bytes);
}

std::string checked_download(const std::string& folder, const std::string& file, std::size_t size,
                             std::string_view sha256) {
    std::string bytes = download(folder, file, size);
    if (bytes.size() != size) {
        throw Error(fmt::format("{} was cut short, at {} of {} bytes", file, bytes.size(), size));
    }
    if (const std::string sum = sha256_of(bytes); sum != sha256) {
        throw Error(fmt::format("{} has the SHA-256 sum {}, and the manifest says {}", file, sum, sha256));
    }
    return bytes;
}

std::string without_addresses(std::string_view text) {
    std::string shown;
    for (std::size_t at = 0; (at = text.find("://")) != std::string_view::npos;) {
        shown.append(text.substr(0, at)).append("://...");
        text.remove_prefix(std::min(text.find_first_of(" \t\n", at), text.size()));
    }
    return shown.append(text);
}

} // namespace gpucompat
