using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Outrigger
{
    /// <summary>
    /// A JSON value from the library: index it, then cast it. Unity, Godot and Mono share no JSON
    /// library; for another one, <see cref="ToString"/> gives the text.
    /// </summary>
    public sealed class Json
    {
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;
        static readonly Json Null = new Json(null);

        readonly object content;

        Json(object content) { this.content = content; }

        internal object Value => content is Lazy<Json> lazy ? lazy.Value.Value : content;

        /// <summary>It is null, or was not there.</summary>
        public bool IsNull => Value == null;

        /// <summary>A list's items. None for null.</summary>
        public IReadOnlyList<Json> Items => (List<Json>)Value ?? new List<Json>();

        /// <summary>An object's properties. None for null.</summary>
        public IReadOnlyDictionary<string, Json> Properties =>
            (Dictionary<string, Json>)Value ?? new Dictionary<string, Json>();

        /// <summary>A property, which <see cref="IsNull"/> if there is none.</summary>
        public Json this[string name]
        {
            get
            {
                Json found;
                return Properties.TryGetValue(name, out found) ? found : Null;
            }
        }

        /// <summary>An item of a list.</summary>
        public Json this[int index] => Items[index];

        /// <summary>The text, or null.</summary>
        public static explicit operator string(Json json) => (string)json.Value;
        /// <summary>The flag.</summary>
        public static explicit operator bool(Json json) => json.As<bool>();
        /// <summary>The number.</summary>
        public static explicit operator double(Json json) => json.As<double>();
        /// <summary>The number.</summary>
        public static explicit operator float(Json json) => (float)json.As<double>();
        /// <summary>The number, if it fits.</summary>
        public static explicit operator int(Json json) => checked((int)json.As<double>());
        /// <summary>The number if it fits, or the value of a <c>JS_STRING</c> field.</summary>
        public static explicit operator long(Json json) =>
            json.Value is string ? long.Parse((string)json, Invariant) : checked((long)json.As<double>());
        /// <summary>The number if it fits, or the value of a <c>JS_STRING</c> field.</summary>
        public static explicit operator ulong(Json json) =>
            json.Value is string ? ulong.Parse((string)json, Invariant) : checked((ulong)json.As<double>());
        /// <summary>The content of a <c>bytes</c> field.</summary>
        public static explicit operator byte[](Json json) => Convert.FromBase64String(json.As<string>());

        /// <summary>The value as a JSON text.</summary>
        public override string ToString() => Write(this);

        /// <summary>
        /// The JSON of a number, string, enum, time, list, dictionary, or object with public fields
        /// and properties. Names of members and of enum values are converted to camel case.
        /// </summary>
        public static string Write(object value) => JsonWriter.Write(value);

        // Waits until the object is first looked into: a game draws few of the panels that change.
        internal static Json Parse(string text) => new Json(new Lazy<Json>(() => ReadAll(text)));

        internal static Json Parse(byte[] utf8) => new Json(new Lazy<Json>(() => ReadAll(Encoding.UTF8.GetString(utf8))));

        // An outline, with its parts in place.
        internal Json Filled(Func<ulong, Json> part)
        {
            if (Value is List<Json>) return new Json(Items.Select(item => item.Filled(part)).ToList());
            if (!(Value is Dictionary<string, Json>)) return this;
            if (!this["part"].IsNull) return part((ulong)this["part"]);
            return new Json(Properties.ToDictionary(it => it.Key, it => it.Value.Filled(part)));
        }

        T As<T>()
        {
            if (Value is T) return (T)Value;
            throw new InvalidCastException(this + " is no " + typeof(T).Name);
        }

        static Json ReadAll(string text)
        {
            var at = 0;
            return Read(text, ref at);
        }

        // The library's text is valid, and has no spaces between tokens.
        static Json Read(string text, ref int at)
        {
            var start = at;
            switch (text[at++])
            {
                case '"':
                    return new Json(ReadString(text, ref at));
                case '[':
                    var items = new List<Json>();
                    while (HasMore(text, ref at)) items.Add(Read(text, ref at));
                    return new Json(items);
                case '{':
                    var properties = new Dictionary<string, Json>();
                    while (HasMore(text, ref at))
                    {
                        var name = (string)Read(text, ref at);
                        at++;
                        properties[name] = Read(text, ref at);
                    }
                    return new Json(properties);
            }
            while (at < text.Length && ",]}".IndexOf(text[at]) < 0) at++;
            var word = text.Substring(start, at - start);
            if (word == "true" || word == "false") return new Json(word == "true");
            return word == "null" ? Null : new Json(double.Parse(word, Invariant));
        }

        static bool HasMore(string text, ref int at)
        {
            var isEnd = text[at] == ']' || text[at] == '}';
            if (isEnd || text[at] == ',') at++;
            return !isEnd;
        }

        static string ReadString(string text, ref int at)
        {
            var read = new StringBuilder();
            for (var c = text[at++]; c != '"'; c = text[at++])
            {
                if (c == '\\' && text[at] == 'u')
                {
                    c = (char)Convert.ToInt32(text.Substring(at + 1, 4), 16);
                    at += 5;
                }
                else if (c == '\\')
                {
                    c = "\b\f\n\r\t\"\\/"["bfnrt\"\\/".IndexOf(text[at++])];
                }
                read.Append(c);
            }
            return read.ToString();
        }
    }
}
